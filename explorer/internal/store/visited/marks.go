package visited

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
)

// Marks gives each key of a set a number of the caller's, at first 0, in an array that parallels the set's entries. An
// entry's position is thus a perfect hash of its key. Nothing may be inserted while the marks are in use.
type Marks struct {
	set   *Set
	block offheap.Block
	// byShard cuts the block into each shard's part.
	byShard [][]uint32
}

// NewMarks fails with ErrFull if the set's account refuses the memory.
func (s *Set) NewMarks() (m *Marks, err error) {
	m, words := &Marks{set: s}, 0
	for i := range s.shards {
		words += int(s.shards[i].allBuckets) * bucketSize / 2
	}
	if m.block, err = allocate(words, s.account); err != nil {
		return nil, err
	}
	rest := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(m.block.Words))), 2*words)
	for i := range s.shards {
		entries := s.shards[i].allBuckets * bucketSize
		m.byShard, rest = append(m.byShard, rest[:entries]), rest[entries:]
	}
	return m, nil
}

// Free returns the memory.
func (m *Marks) Free() {
	m.set.account.Release(8 * len(m.block.Words))
	m.block.Free()
}

// Find appends the mark of each key of so many words, or nil if the set lacks it. It is safe for concurrent use. The
// buckets of a run of keys are prefetched together, and then their marks, so that the cache misses overlap.
func (m *Marks) Find(marks []*uint32, keys []uint64, width int) []*uint32 {
	const run = 32
	var hashes [run]uint64
	var addresses [run]uintptr
	s, shift := m.set, (hashBits-m.set.shardBits)&63
	for keys := range slices.Chunk(keys, run*width) {
		count := len(keys) / width
		for i := range count {
			hashes[i] = hashOf(keys[i*width:][:width])
			t := &s.shards[hashes[i]>>shift].table
			addresses[i] = uintptr(t.bucket(t.home(t.place(hashes[i]))))
		}
		prefetch(nil, &addresses[0], count, s.shards[0].bucketBytes-1)
		for i, hash := range hashes[:count] {
			var mark *uint32
			if entry := s.shards[hash>>shift].find(hash, keys[i*width:][:width]); entry >= 0 {
				mark = &m.byShard[hash>>shift][entry]
			}
			marks, addresses[i] = append(marks, mark), uintptr(unsafe.Pointer(mark))
		}
		prefetch(nil, &addresses[0], count, 0)
	}
	return marks
}

// find returns the position of a key's entry, or -1.
func (t *table) find(hash uint64, key []uint64) int {
	last := len(key) - 1
	for last > 0 && key[last] == 0 {
		last--
	}
	if 64*last+bits.Len64(key[last]) > hashBits+8*t.highBytes {
		return -1
	}
	place := t.place(hash)
	home := t.home(place)
	for index := home; index < min(home+reach, t.allBuckets); index++ {
		bucket := t.bucket(index)
		if found := t.holds(bucket, place, key); found != 0 {
			return int(index)*bucketSize + bits.TrailingZeros64(found)/8
		} else if !isFull(load(t.tags(bucket))) {
			break
		}
	}
	return -1
}
