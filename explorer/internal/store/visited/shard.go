package visited

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
)

// shard is a table that grows on its own, so that growing needs little spare memory and stops no other shard.
type shard struct {
	mu sync.Mutex
	table
	count uint64
	// lost says that growing failed halfway, after which the shard refuses all work.
	lost    bool
	growing atomic.Bool
	_       [64]byte // Keeps two shards' locks out of one cache line.
}

const (
	// maxBuckets keeps the product in table.home within a word.
	maxBuckets = 1 << 27
	// A probe is prefetched lookAhead probes before its turn, in runs of prefetchRun.
	lookAhead, prefetchRun = 16, 16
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
	s.growing.Store(true)
	defer s.growing.Store(false)
	for {
		next := s.larger(count, max(highBytes, s.highBytes))
		if next.buckets > maxBuckets {
			return ErrFull
		}
		if err := next.allocate(account); err != nil {
			return err
		}
		// In a table that is two thirds full at most, the chance that an entry finds no room is below 1 in 10^20.
		consume := s.words() > offheap.HugePage/8 && 3*s.count <= 2*bucketSize*next.buckets
		if s.moveTo(&next, consume) {
			s.free(account)
			s.table = next
			return nil
		}
		if next.free(account); consume {
			s.lost = true
			return errLost
		}
		count = capacity(next.buckets) + 1
	}
}

// insert adds the probes, and marks in the batch those that were new. It overwrites the probes.
func (s *shard) insert(b *Batch, probes []probe, highBytes int, account Account) error {
	if s.lost {
		return errLost
	}
	for count := s.count + uint64(len(probes)); len(probes) > 0; count = capacity(s.buckets) + 1 {
		if count > capacity(s.buckets) || highBytes > s.highBytes {
			if err := s.grow(count, highBytes, account); err != nil {
				return err
			}
		}
		probes = s.insertWithinReach(b, probes)
	}
	return nil
}

// insertWithinReach tries one bucket for every probe, then the next for those that found theirs full, and so on, so
// that each bucket can be prefetched. It returns the probes that are left when one finds no room.
func (s *shard) insertWithinReach(b *Batch, probes []probe) []probe {
	b.offsets = slices.Grow(b.offsets[:0], len(probes))
	for distance := uint64(0); distance < reach && len(probes) > 0; distance++ {
		offsets := b.offsets[:len(probes)]
		if !s.locate(probes, distance, offsets) {
			break
		}
		base, last, left := s.base(), s.bucketBytes-1, probes[:0]
		prefetch(base, &offsets[0], min(lookAhead, len(offsets)), last)
		for start := 0; start < len(probes); start += prefetchRun {
			if ahead := start + lookAhead; ahead < len(offsets) {
				prefetch(base, &offsets[ahead], min(prefetchRun, len(offsets)-ahead), last)
			}
			if end := min(start+prefetchRun, len(probes)); s.entryBytes <= 8 {
				left = s.tryNarrow(b, probes[start:end], offsets[start:end], left)
			} else {
				left = s.tryWide(b, probes[start:end], offsets[start:end], left)
			}
		}
		probes = left
	}
	return probes
}

// locate finds the buckets at a distance from the probes' homes, unless one is past the end.
func (t *table) locate(probes []probe, distance uint64, offsets []uintptr) bool {
	for i, p := range probes {
		index := t.home(t.place(p.hash)) + distance
		if index >= t.allBuckets {
			return false
		}
		offsets[i] = uintptr(index) * t.bucketBytes
	}
	return true
}

func (s *shard) mark(b *Batch, p probe) {
	index := p.hash >> hashBits
	b.added[index/64] |= 1 << (index % 64)
	s.count++
}

// tryWide looks for each probe in one bucket, and adds it if there is room. It appends the others to left.
func (s *shard) tryWide(b *Batch, probes []probe, offsets []uintptr, left []probe) []probe {
	for i, p := range probes {
		bucket, place, key := unsafe.Add(s.base(), offsets[i]), s.place(p.hash), b.key(p)
		switch tags := load(s.tags(bucket)); {
		case s.holds(bucket, place, key) != 0:
		case isFull(tags):
			left = append(left, p)
		default:
			entry := s.entry(bucket, vacant(tags))
			store(entry, place>>tagBits&byteMask(s.lowBytes))
			for at := 0; at < s.highBytes; at += 8 {
				store(unsafe.Add(entry, s.lowBytes+at), highWord(key, at/8))
			}
			store(s.tags(bucket), tagged(tags, place))
			s.mark(b, p)
		}
	}
	return left
}

// tryNarrow is tryWide for entries of one word.
func (s *shard) tryNarrow(b *Batch, probes []probe, offsets []uintptr, left []probe) []probe {
next:
	for i, p := range probes {
		bucket := unsafe.Add(s.base(), offsets[i])
		tags, entry := load(s.tags(bucket)), s.narrowEntry(p.hash, p.high)
		for marks := matches(tags, p.hash); marks != 0; marks &= marks - 1 {
			if load(s.entry(bucket, marks))&s.entryMask == entry {
				continue next
			}
		}
		if isFull(tags) {
			left = append(left, p)
			continue
		}
		store(s.entry(bucket, vacant(tags)), entry)
		store(s.tags(bucket), tagged(tags, p.hash))
		s.mark(b, p)
	}
	return left
}
