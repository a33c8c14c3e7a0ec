package tables

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
	"github.com/recount-checker/recount/model/kernel"
)

// compactValues numbers the shared values of a machine, of which there may be one for each state. It keeps each as the
// few bytes that a codec gives it, out of the garbage collector's way.
type compactValues struct {
	mu    sync.Mutex
	codec *kernel.Codec
	// pages hold the records, each of which is a number and then the bytes of its value. Places is by number.
	pages  [][]byte
	places []address
	// index is a hash table. A cell has the high bits of a hash above a place plus 1.
	index []uint64
	seed  maphash.Seed
	// first holds the first values whole, which in most machines are all.
	first list[kernel.Value]
	batch batch
}

// address is a page above an offset, and counts units of numberBytes, to which records are padded. A record that is longer
// than a page has one of its own.
type address uint64

const (
	pageBits, placeBits = 14, 34
	wholeValues         = 1 << 12
	numberBytes         = 4
)

// batch is the values of one call, whose lookups are overlapped.
type batch struct {
	text   []byte
	ends   []int
	hashes []uint64
	// touched keeps the compiler from leaving out the loads that are made only to fill the cache.
	touched uint64
}

func (s *compactValues) record(at address) []byte {
	return s.pages[at>>pageBits][at&(1<<pageBits-1)*numberBytes:]
}

func (s *compactValues) home(hash uint64) uint64 {
	high, _ := bits.Mul64(hash>>placeBits<<placeBits, uint64(len(s.index)))
	return high
}

// intern appends the numbers of some values, which it does not keep.
func (s *compactValues) intern(c *Evaluator, numbers []uint32, values []kernel.Value) []uint32 {
	const mostAtOnce = 64
	for len(values) > 0 {
		some, before := values[:min(len(values), mostAtOnce)], len(numbers)
		c.polls += len(some) - 1
		c.poll()
		if numbers = s.internSome(c, numbers, some); len(numbers) == before {
			c.Order()
		}
		values = values[len(numbers)-before:]
	}
	return numbers
}

// internSome stops at a new value if the evaluator must first take its place in the journal.
func (s *compactValues) internSome(c *Evaluator, numbers []uint32, values []kernel.Value) []uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.codec == nil {
		s.codec, s.seed, s.index = kernel.NewCodec(values[0]), maphash.MakeSeed(), make([]uint64, 16)
	}
	b, grown := &s.batch, -s.codec.Bytes
	b.text, b.ends, b.hashes = b.text[:0], append(b.ends[:0], 0), b.hashes[:0]
	for _, value := range values {
		start := len(b.text)
		b.text = s.codec.Append(b.text, value)
		b.ends, b.hashes = append(b.ends, len(b.text)), append(b.hashes, maphash.Bytes(s.seed, b.text[start:]))
	}
	for _, hash := range b.hashes {
		b.touched += s.index[s.home(hash)]
	}
	for i, hash := range b.hashes {
		text := b.text[b.ends[i]:b.ends[i+1]]
		cell, number := s.find(hash, text)
		if *cell == 0 {
			if c.t.journal != nil && c.effect != Interned {
				break
			}
			const overhead = 20
			number, grown = s.add(cell, hash, text), grown+len(text)+overhead
		}
		numbers = append(numbers, number)
	}
	if grown += s.codec.Bytes; grown > 0 {
		c.t.Charge(grown)
	}
	return numbers
}

// find returns a value's cell, which is 0 if the value is new. No value's bytes begin with those of another.
func (s *compactValues) find(hash uint64, text []byte) (cell *uint64, number uint32) {
	for at := s.home(hash); ; at++ {
		if cell = &s.index[at&uint64(len(s.index)-1)]; *cell == 0 {
			return cell, 0
		} else if (*cell^hash)>>placeBits == 0 {
			if record := s.record(address(*cell&(1<<placeBits-1) - 1)); bytes.HasPrefix(record[numberBytes:], text) {
				return cell, binary.LittleEndian.Uint32(record)
			}
		}
	}
}

func (s *compactValues) add(cell *uint64, hash uint64, text []byte) (number uint32) {
	last := len(s.pages) - 1
	if size := 2*numberBytes + len(text); last < 0 || len(s.pages[last])+size >= numberBytes<<pageBits {
		s.pages, last = append(s.pages, make([]byte, 0, min(last+1, 1)*numberBytes<<pageBits)), last+1
	}
	at, number := address(last<<pageBits|len(s.pages[last])/numberBytes), uint32(len(s.places))
	s.pages[last] = append(binary.LittleEndian.AppendUint32(s.pages[last], number), text...)
	s.pages[last] = append(s.pages[last], make([]byte, -len(text)&(numberBytes-1))...)
	s.places, *cell = append(s.places, at), hash>>placeBits<<placeBits|uint64(at+1)
	if number < wholeValues {
		s.first.add(s.codec.Read(text))
	}
	if 4*len(s.places) > 3*len(s.index) {
		s.grow()
	}
	return number
}

// grow doubles the index. The cells move nearly in order, since their homes grow with their hashes.
func (s *compactValues) grow() {
	old := s.index
	s.index = offheap.OnHugePages(2 * len(old))
	for _, cell := range old {
		at := s.home(cell)
		for cell != 0 && s.index[at&uint64(len(s.index)-1)] != 0 {
			at++
		}
		s.index[at&uint64(len(s.index)-1)] |= cell
	}
}

func (s *compactValues) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.places)
}

func (s *compactValues) at(number uint32) kernel.Value {
	if number < wholeValues {
		return s.first.at(number)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.codec.Read(s.record(s.places[number])[numberBytes:])
}
