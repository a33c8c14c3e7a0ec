package sweep

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// pool numbers distinct lists.
type pool struct {
	entries []uint16
	bounds  []int32 // List i runs from bounds[i] up to bounds[i+1].
	numbers table   // Each number plus 1, by hash. A list whose hash is taken tries the next.
	seed    maphash.Seed
}

// newPool takes list number 0.
func newPool(first ...uint16) pool {
	p := pool{bounds: []int32{0}, numbers: newTable(), seed: maphash.MakeSeed()}
	p.intern(first)
	return p
}

func (p *pool) len() int { return p.numbers.count }

func (p *pool) at(number int) []uint16 { return p.entries[p.bounds[number]:p.bounds[number+1]] }

func (p *pool) intern(list []uint16) (number int, added bool) {
	for key := maphash.Bytes(p.seed, bytesOf(list)) | 1; ; key += 2 {
		if number = int(p.numbers.get(key)) - 1; number < 0 {
			p.entries = append(p.entries, list...)
			p.bounds = append(p.bounds, int32(len(p.entries)))
			p.numbers.put(key, uint64(p.len()+1))
			return p.len() - 1, true
		}
		if slices.Equal(p.at(number), list) {
			return number, false
		}
	}
}

func bytesOf[T uint16 | uint64](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(words)*int(unsafe.Sizeof(words[0])))
}
