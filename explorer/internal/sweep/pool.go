package sweep

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// pool numbers distinct vectors of one length, from 1.
type pool struct {
	lanes   int
	entries []uint16
	numbers table // By hash. A vector whose hash is taken tries the next.
	seed    maphash.Seed
}

func newPool(lanes int) pool {
	return pool{lanes: lanes, entries: make([]uint16, lanes), numbers: newTable(), seed: maphash.MakeSeed()}
}

func (p *pool) len() int { return p.numbers.count + 1 }

func (p *pool) at(number int) []uint16 { return p.entries[number*p.lanes:][:p.lanes] }

func (p *pool) intern(vector []uint16) (number int, added bool) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&vector[0])), 2*len(vector))
	for key := maphash.Bytes(p.seed, bytes) | 1; ; key += 2 {
		if number = int(p.numbers.get(key)); number == 0 {
			number, p.entries = p.len(), append(p.entries, vector...)
			p.numbers.put(key, uint64(number))
			return number, true
		}
		if slices.Equal(p.at(number), vector) {
			return number, false
		}
	}
}

func uniform(vector []uint16) bool { return slices.Equal(vector[1:], vector[:len(vector)-1]) }
