package visited

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/offheap"
)

// table is open addressing over buckets of eight entries. A bucket holds the entries and then a word of their tags.
//
// A key's place is its hash without the shard's bits, and its home bucket grows with the place. The tag holds the
// place's 7 lowest bits. The entry holds its next lowBytes bytes, and then the key's bits from the 40th on. Those low
// bits are enough to tell apart all the places whose homes lie within reach of one bucket.
type table struct {
	block offheap.Block
	// buckets counts those that are homes. A few more follow, so that probing never wraps around.
	buckets, allBuckets uint64
	placeBits           uint
	lowBytes, highBytes int
	entryBytes          uintptr
	bucketBytes         uintptr
}

const (
	bucketSize = 8
	tagBits    = 7
	// reach is the most buckets that a probe visits.
	reach = 126
	ones  = 0x0101010101010101
	tops  = 0x80 * ones
)

func load(p unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(p)[:]) }

// merge writes into zeroed bytes, and leaves their neighbours alone.
func merge(p unsafe.Pointer, word uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(p)[:], load(p)|word)
}

func byteMask(bytes int) uint64 { return 1<<(8*uint(bytes)) - 1 }

// lowBytesFor returns how many bytes of a place an entry needs besides its tag.
func lowBytesFor(placeBits uint, buckets uint64) int {
	const slack = 4 // For the rounding in lastPlace.
	window := (reach+1)*(1<<placeBits/buckets+1) + slack
	return (max(0, min(bits.Len64(window), int(placeBits))-tagBits) + 7) / 8
}

// shaped returns a table without memory.
func shaped(placeBits uint, buckets uint64, highBytes int) table {
	t := table{
		buckets: buckets, allBuckets: buckets + min(buckets/8, reach), placeBits: placeBits,
		lowBytes: lowBytesFor(placeBits, buckets), highBytes: highBytes,
	}
	// A bucket of 56 bytes would nearly always straddle two cache lines.
	if t.entryBytes = uintptr(t.lowBytes + t.highBytes); t.entryBytes == 6 {
		t.entryBytes++
	}
	t.bucketBytes = bucketSize * (t.entryBytes + 1)
	return t
}

func (t *table) words() int { return int(t.allBuckets * uint64(t.bucketBytes) / 8) }

func (t *table) allocate(account Account) (err error) {
	if !account.Reserve(8 * t.words()) {
		return ErrFull
	}
	if t.block, err = offheap.Alloc(t.words()); err != nil {
		account.Release(8 * t.words())
		return ErrFull
	}
	return nil
}

func (t *table) free(account Account) {
	account.Release(8 * len(t.block.Words))
	t.block.Free()
}

func (t *table) base() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(t.block.Words)) }

func (t *table) bucket(index uint64) unsafe.Pointer {
	return unsafe.Add(t.base(), uintptr(index)*t.bucketBytes)
}

func (t *table) tags(bucket unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(bucket, bucketSize*t.entryBytes)
}

// entry returns the entry whose tag has the lowest bit that is set in marks.
func (t *table) entry(bucket unsafe.Pointer, marks uint64) unsafe.Pointer {
	return unsafe.Add(bucket, uintptr(bits.TrailingZeros64(marks)/8)*t.entryBytes)
}

func (t *table) place(hash uint64) uint64 { return hash & (1<<(t.placeBits&63) - 1) }

func (t *table) home(place uint64) uint64 { return place * t.buckets >> (t.placeBits & 63) }

// matches marks the top bit of exactly those tags that are in use and belong to the place.
func matches(tags, place uint64) uint64 {
	differences := (tags ^ (place&0x7F)*ones) &^ tops
	return tags & tops &^ (differences + (tops - ones))
}

// find looks for a key. If it is absent, it returns the first bucket with room, or nil if none is within reach.
func (t *table) find(place uint64, key []uint64) (found bool, room unsafe.Pointer) {
	home := t.home(place)
	for index := home; index < min(home+reach, t.allBuckets); index++ {
		bucket := t.bucket(index)
		tags := load(t.tags(bucket))
		for marks := matches(tags, place); marks != 0; marks &= marks - 1 {
			if t.holds(t.entry(bucket, marks), place, key) {
				return true, nil
			}
		}
		if tags>>63 == 0 {
			return false, bucket
		}
	}
	return false, nil
}

func (t *table) holds(entry unsafe.Pointer, place uint64, key []uint64) bool {
	differences := (load(entry) ^ place>>tagBits) & byteMask(t.lowBytes)
	for at := 0; at < t.highBytes; at += 8 {
		differences |= load(unsafe.Add(entry, t.lowBytes+at))&byteMask(t.highBytes-at) ^ highWord(key, at/8)
	}
	return differences == 0
}

// claim tags the first free entry of a bucket for a place, and returns the entry.
func (t *table) claim(bucket unsafe.Pointer, place uint64) unsafe.Pointer {
	free := ^load(t.tags(bucket)) & tops
	merge(t.tags(bucket), (place&0x7F|0x80)<<(bits.TrailingZeros64(free)&56))
	return t.entry(bucket, free)
}

func (t *table) add(bucket unsafe.Pointer, place uint64, key []uint64) {
	entry := t.claim(bucket, place)
	merge(entry, place>>tagBits&byteMask(t.lowBytes))
	for at := 0; at < t.highBytes; at += 8 {
		merge(unsafe.Add(entry, t.lowBytes+at), highWord(key, at/8))
	}
}

// moveTo copies every entry to an empty table, in one pass over both. It fails if one finds no room within reach.
func (t *table) moveTo(larger *table) bool {
	if t.buckets == 0 {
		return true
	}
	perBucket, lowMask := 1<<63/t.buckets+1, byteMask(t.lowBytes)
	knownMask, newLowMask := lowMask<<tagBits|0x7F, byteMask(larger.lowBytes)
	for index := range t.allBuckets {
		// No place at home in this bucket or before is above lastPlace, and none stored here is far below it.
		lastPlace := min(min(index+1, t.buckets)*perBucket>>(63-t.placeBits), 1<<t.placeBits-1)
		entry := t.bucket(index)
		for tags := load(t.tags(entry)); tags != 0; tags, entry = tags>>8, unsafe.Add(entry, t.entryBytes) {
			place := lastPlace - (lastPlace-(load(entry)<<tagBits|tags&0x7F))&knownMask
			home := larger.home(place)
			bucket := larger.bucket(home)
			for next := home + 1; load(larger.tags(bucket))>>63 != 0; next++ {
				if next == min(home+reach, larger.allBuckets) {
					return false
				}
				bucket = larger.bucket(next)
			}
			moved := larger.claim(bucket, place)
			merge(moved, place>>tagBits&newLowMask)
			for at := 0; at < t.highBytes; at += 8 {
				merge(unsafe.Add(moved, larger.lowBytes+at), load(unsafe.Add(entry, t.lowBytes+at))&byteMask(t.highBytes-at))
			}
		}
	}
	return true
}
