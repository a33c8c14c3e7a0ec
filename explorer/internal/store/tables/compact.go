package tables

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
	"github.com/recount-checker/recount/model/kernel"
)

// compactValues numbers the shared values of a machine, of which there may be one for each state. It keeps each as the
// few bytes that a codec gives it, out of the garbage collector's way. Only adding a value takes the lock.
type compactValues struct {
	codec *kernel.Codec
	seed  maphash.Seed
	index atomic.Pointer[index]
	// pages hold the records, each of which is a number and then the bytes of its value.
	pages list[[]byte]
	// first holds the first values whole, which in most machines are all.
	first list[kernel.Value]
	_     [64]byte // Keeps what each new value changes out of the cache lines that every lookup reads.
	mu    sync.Mutex
	// addresses is by number, and free is the rest of the last page.
	addresses list[address]
	free      []byte
}

// index is a hash table. A cell has the high bits of a hash above an address plus 1.
type index []uint64

// address is a page above an offset, which counts units of numberBytes. A record that is longer than a page has its own.
type address uint64

const (
	offsetBits, addressBits = 14, 34
	numberBytes             = 4
	wholeValues             = 1 << 12
)

func newCompactValues(t *Tables) *compactValues {
	s := &compactValues{codec: kernel.NewCodec(t.sys.Program().Signature().Shared, t.Charge), seed: maphash.MakeSeed()}
	s.index.Store(new(make(index, 16)))
	return s
}

// batch is an evaluator's room for the values of one call, whose lookups are overlapped.
type batch struct {
	text   []byte
	ends   []int
	hashes []uint64
	// touched keeps the compiler from leaving out the loads that are made only to fill the cache.
	touched uint64
}

func (s *compactValues) record(at address) []byte {
	return s.pages.at(uint32(at >> offsetBits))[at&(1<<offsetBits-1)*numberBytes:]
}

// recordOf returns nil unless a cell is in use and may belong to a hash.
func (s *compactValues) recordOf(cell, hash uint64) []byte {
	if cell == 0 || (cell^hash)>>addressBits != 0 {
		return nil
	}
	return s.record(address(cell&(1<<addressBits-1) - 1))
}

// cell returns the one at a distance from the home of a hash. Homes grow with the hashes.
func (x index) cell(hash, distance uint64) *uint64 {
	home, _ := bits.Mul64(hash>>addressBits<<addressBits, uint64(len(x)))
	return &x[(home+distance)&uint64(len(x)-1)]
}

// intern appends the numbers of some values, which it does not keep.
func (s *compactValues) intern(c *Evaluator, numbers []uint32, values []kernel.Value) []uint32 {
	const mostAtOnce = 64
	for b := &c.batch; len(values) > 0; values = values[len(b.hashes):] {
		b.text, b.ends, b.hashes = b.text[:0], append(b.ends[:0], 0), b.hashes[:0]
		for _, value := range values[:min(len(values), mostAtOnce)] {
			start := len(b.text)
			b.text = s.codec.Append(b.text, value)
			b.ends, b.hashes = append(b.ends, len(b.text)), append(b.hashes, maphash.Bytes(s.seed, b.text[start:]))
		}
		s.touch(b)
		for i, hash := range b.hashes {
			c.poll()
			text := b.text[b.ends[i]:b.ends[i+1]]
			vacant, number := s.find(hash, text)
			if vacant != nil {
				c.Order()
				number = s.add(c.t, hash, text)
			}
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (s *compactValues) touch(b *batch) {
	x := *s.index.Load()
	for _, hash := range b.hashes {
		b.touched += atomic.LoadUint64(x.cell(hash, 0))
	}
	for _, hash := range b.hashes {
		if record := s.recordOf(atomic.LoadUint64(x.cell(hash, 0)), hash); record != nil {
			b.touched += uint64(record[numberBytes-1])
		}
	}
}

// find returns a value's number, or else the cell for it. No value's bytes begin with those of another.
func (s *compactValues) find(hash uint64, text []byte) (vacant *uint64, number uint32) {
	for x, distance := *s.index.Load(), uint64(0); ; distance++ {
		cell := atomic.LoadUint64(x.cell(hash, distance))
		if cell == 0 {
			return x.cell(hash, distance), 0
		} else if record := s.recordOf(cell, hash); record != nil && bytes.HasPrefix(record[numberBytes:], text) {
			return nil, binary.LittleEndian.Uint32(record)
		}
	}
}

func (s *compactValues) add(t *Tables, hash uint64, text []byte) uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	vacant, number := s.find(hash, text)
	if vacant == nil {
		return number
	}
	size := numberBytes + (len(text)+numberBytes-1)/numberBytes*numberBytes
	if size > len(s.free) {
		const firstUnits = 1 << 8
		s.free = make([]byte, max(size, numberBytes*min(1<<offsetBits, firstUnits<<min(s.pages.length.Load(), offsetBits))))
		s.pages.add(s.free)
		t.Charge(len(s.free))
	}
	page := s.pages.length.Load() - 1
	at := address(page)<<offsetBits | address(len(s.pages.at(page))-len(s.free))/numberBytes
	number = s.addresses.length.Load()
	binary.LittleEndian.PutUint32(s.free, number)
	copy(s.free[numberBytes:], text)
	if s.free = s.free[size:]; number < wholeValues {
		s.first.add(s.codec.Read(text))
	}
	s.addresses.add(at)
	atomic.StoreUint64(vacant, hash>>addressBits<<addressBits|uint64(at+1))
	if old := *s.index.Load(); 4*int(number+1) > 3*len(old) {
		s.index.Store(new(old.doubled()))
		t.Charge(2 * 8 * len(old)) // The addresses have grown about as much.
	}
	return number
}

func (x index) doubled() index {
	larger := index(offheap.OnHugePages(2 * len(x)))
	for _, cell := range x {
		distance := uint64(0)
		for cell != 0 && *larger.cell(cell, distance) != 0 {
			distance++
		}
		*larger.cell(cell, distance) |= cell
	}
	return larger
}

func (s *compactValues) count() int { return int(s.addresses.length.Load()) }

func (s *compactValues) at(number uint32) kernel.Value {
	if number < wholeValues {
		return s.first.at(number)
	}
	return s.codec.Read(s.record(s.addresses.at(number))[numberBytes:])
}
