package visited

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/offheap"
)

// shard is a table that grows on its own, so that growing needs little spare memory and stops no other shard.
type shard struct {
	mu sync.Mutex
	table
	count uint64
	_     [64]byte // Keeps two shards' locks out of one cache line.
}

const (
	// maxBuckets keeps the product in table.home within a word.
	maxBuckets = 1 << 27
	// A probe is prefetched lookAhead probes before its turn, in runs of prefetchRun.
	lookAhead, prefetchRun = 16, 8
)

// capacity is four fifths of the entries: beyond that, probes grow long.
func capacity(buckets uint64) uint64 { return buckets * bucketSize * 4 / 5 }

// larger returns the next shape that holds so many keys. A small table quadruples. A large one grows by a third to a
// half, and fills a whole number of huge pages.
func (t *table) larger(count uint64, highBytes int) table {
	buckets := max(t.buckets, 1)
	for ; ; buckets = nextSize(buckets, shaped(t.placeBits, buckets, highBytes).bucketBytes) {
		if next := shaped(t.placeBits, buckets, highBytes); capacity(buckets) >= count {
			return next
		}
	}
}

func nextSize(buckets uint64, bucketBytes uintptr) uint64 {
	bytes := buckets * uint64(bucketBytes)
	if bytes < offheap.HugePage/8 {
		return 4 * buckets
	}
	pages := uint64(1)
	for pages*offheap.HugePage < bytes+bytes/4 {
		pages += max(1, uint64(1)<<bits.Len64(pages)/4)
	}
	return pages*offheap.HugePage/uint64(bucketBytes) - reach
}

func (s *shard) grow(count uint64, highBytes int, account Account) error {
	for {
		next := s.larger(count, max(highBytes, s.highBytes))
		if next.buckets > maxBuckets {
			return ErrFull
		}
		if err := next.allocate(account); err != nil {
			return err
		}
		if s.moveTo(&next) {
			s.free(account)
			s.table = next
			return nil
		}
		next.free(account)
		count = capacity(next.buckets) + 1
	}
}

// insert adds the probes, and marks in the batch those that were new.
func (s *shard) insert(b *Batch, probes []probe, highBytes int, account Account) error {
	for count := s.count + uint64(len(probes)); len(probes) > 0; count = capacity(s.buckets) + 1 {
		if count > capacity(s.buckets) || highBytes > s.highBytes {
			if err := s.grow(count, highBytes, account); err != nil {
				return err
			}
		}
		probes = probes[s.insertWithinReach(b, probes):]
	}
	return nil
}

// insertWithinReach returns how many probes it dealt with before one found no room.
func (s *shard) insertWithinReach(b *Batch, probes []probe) int {
	offsets := slices.Grow(b.offsets[:0], len(probes))[:len(probes)]
	for i, p := range probes {
		offsets[i] = uintptr(s.home(s.place(p.hash))) * s.bucketBytes
	}
	b.offsets = offsets
	base, last := s.base(), s.bucketBytes-1
	prefetch(base, &offsets[0], min(lookAhead, len(offsets)), last)
	for start := 0; start < len(probes); start += prefetchRun {
		if ahead := start + lookAhead; ahead < len(offsets) {
			prefetch(base, &offsets[ahead], min(prefetchRun, len(offsets)-ahead), last)
		}
		end := min(start+prefetchRun, len(probes))
		for i := start; i < end; i++ {
			if s.entryBytes <= 8 {
				if i += s.insertAtHome(b.added, probes[i:end], offsets[i:end]); i == end {
					break
				}
			}
			place, key := s.place(probes[i].hash), b.key(probes[i])
			if found, room := s.find(place, key); room != nil {
				s.add(room, place, key)
				s.mark(b.added, probes[i])
			} else if !found {
				return i
			}
		}
	}
	return len(probes)
}

func (s *shard) mark(added []uint64, p probe) {
	index := p.hash >> hashBits
	added[index/64] |= 1 << (index % 64)
	s.count++
}

// insertAtHome is find and add for entries of one word and keys that their home bucket decides, which is most of them.
// It returns how many probes it dealt with.
func (s *shard) insertAtHome(added []uint64, probes []probe, offsets []uintptr) int {
	lowMask := byteMask(s.lowBytes) & (1<<((s.placeBits-tagBits)&63) - 1)
	entryMask, shift := byteMask(int(s.entryBytes)), uint(8*s.lowBytes)&63
next:
	for i, p := range probes {
		bucket := unsafe.Add(s.base(), offsets[i])
		tags, entry := load(s.tags(bucket)), p.hash>>tagBits&lowMask|p.high<<shift
		for marks := matches(tags, p.hash); marks != 0; marks &= marks - 1 {
			if load(s.entry(bucket, marks))&entryMask == entry {
				continue next
			}
		}
		if tags>>63 != 0 {
			return i
		}
		merge(s.claim(bucket, p.hash), entry)
		s.mark(added, p)
	}
	return len(probes)
}
