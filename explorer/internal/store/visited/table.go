package visited

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
)

// table is open addressing over buckets of eight entries. A bucket holds the entries and then a word of their tags,
// which are compared all at once, as in a Swiss table. Nothing is deleted, so a search ends at a bucket that is not full.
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
	// The masks select the bits of a place, of its part in an entry, and of an entry that fits a word.
	placeMask, lowMask, entryMask uint64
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

// store may run past an entry's end, with zeros: into vacant entries, or into the tags, which are then written last.
func store(p unsafe.Pointer, word uint64) { binary.LittleEndian.PutUint64((*[8]byte)(p)[:], word) }

func byteMask(bytes int) uint64 { return 1<<(8*uint(bytes)) - 1 }

// lowBytesFor returns how many bytes of a place an entry needs besides its tag.
func lowBytesFor(placeBits uint, buckets uint64) int {
	const slack = 4 // For the rounding in moveTo.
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
	t.placeMask, t.entryMask = 1<<placeBits-1, byteMask(int(t.entryBytes))
	t.lowMask = byteMask(t.lowBytes) & (t.placeMask >> tagBits)
	return t
}

func (t *table) words() int { return int(t.allBuckets * uint64(t.bucketBytes) / 8) }

func allocate(words int, account Account) (block offheap.Block, err error) {
	if !account.Reserve(8 * words) {
		return block, ErrFull
	}
	if block, err = offheap.Alloc(words); err != nil {
		account.Release(8 * words)
		return block, ErrFull
	}
	return block, nil
}

func (t *table) allocate(account Account) (err error) {
	t.block, err = allocate(t.words(), account)
	return err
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

func (t *table) place(hash uint64) uint64 { return hash & t.placeMask }

func (t *table) home(place uint64) uint64 { return place * t.buckets >> (t.placeBits & 63) }

// matches marks the top bit of exactly those tags that are in use and belong to the place.
func matches(tags, place uint64) uint64 {
	differences := (tags ^ (place&0x7F)*ones) &^ tops
	return tags & tops &^ (differences + (tops - ones))
}

// A bucket fills from its first entry to its last.
func isFull(tags uint64) bool   { return tags>>63 != 0 }
func vacant(tags uint64) uint64 { return ^tags & tops }

// tagged returns the tags with a place in the first vacant one.
func tagged(tags, place uint64) uint64 {
	return tags | (place&0x7F|0x80)<<(bits.TrailingZeros64(vacant(tags))&56)
}

// narrowEntry returns an entry that fits a word.
func (t *table) narrowEntry(hash, high uint64) uint64 {
	return hash>>tagBits&t.lowMask | high<<(8*t.lowBytes&63)
}

// holds marks the tag of a key in a bucket, or returns 0.
func (t *table) holds(bucket unsafe.Pointer, place uint64, key []uint64) uint64 {
	for marks := matches(load(t.tags(bucket)), place); marks != 0; marks &= marks - 1 {
		entry := t.entry(bucket, marks)
		differences := (load(entry) ^ place>>tagBits) & t.lowMask
		for at := 0; at < t.highBytes; at += 8 {
			differences |= load(unsafe.Add(entry, t.lowBytes+at))&byteMask(t.highBytes-at) ^ highWord(key, at/8)
		}
		if differences == 0 {
			return marks
		}
	}
	return 0
}

// moveTo copies every entry to an empty table, in one pass over both. It fails if one finds no room within reach.
// If it may consume t, it gives back each page as it leaves it, so that the two are never held whole at once.
func (t *table) moveTo(larger *table, consume bool) bool {
	if t.buckets == 0 {
		return true
	}
	perBucket, knownMask := 1<<63/t.buckets+1, t.lowMask<<tagBits|0x7F
	narrow := t.entryBytes <= 8 && larger.entryBytes <= 8
	left := 0
	for index := range t.allBuckets {
		if pages := int(uintptr(index) * t.bucketBytes / offheap.HugePage); consume && pages > left {
			left = pages
			t.block.Discard(pages)
		}
		// No place at home in this bucket or before is above lastPlace, and none stored here is far below it.
		lastPlace := min(min(index+1, t.buckets)*perBucket>>(63-t.placeBits), t.placeMask)
		entry := t.bucket(index)
		for tags := load(t.tags(entry)); tags != 0; tags, entry = tags>>8, unsafe.Add(entry, t.entryBytes) {
			place := lastPlace - (lastPlace-(load(entry)<<tagBits|tags&0x7F))&knownMask
			home := larger.home(place)
			bucket := larger.bucket(home)
			taken := load(larger.tags(bucket))
			for next := home + 1; isFull(taken); next++ {
				if next == min(home+reach, larger.allBuckets) {
					return false
				}
				bucket = larger.bucket(next)
				taken = load(larger.tags(bucket))
			}
			if moved := larger.entry(bucket, vacant(taken)); narrow {
				store(moved, larger.narrowEntry(place, load(entry)&t.entryMask>>(8*t.lowBytes&63)))
			} else {
				store(moved, place>>tagBits&larger.lowMask)
				for at := 0; at < t.highBytes; at += 8 {
					store(unsafe.Add(moved, larger.lowBytes+at), load(unsafe.Add(entry, t.lowBytes+at))&byteMask(t.highBytes-at))
				}
			}
			store(larger.tags(bucket), tagged(taken, place))
		}
	}
	return true
}
