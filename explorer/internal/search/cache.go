package search

import "math/bits"

// cache maps the bits of some slots to what follows from them. It belongs to one worker and keeps only the latest
// entry at each index, so it needs no lock and stays small. An entry is the masked state, a summary, and then for a
// group's steps two deltas: the words to XOR into a state to get a successor.
type cache struct {
	slots []int
	mask  []uint64
	words []uint64
	// A hash is shifted right by shift to give an index, and an entry takes stride words.
	shift, stride uint
	// spill holds the deltas of the entries that have more than two.
	spill  []uint64
	misses int
}

// The fields of a summary. Its high half is the number of transitions, self-loops included.
const (
	// summaryCount holds the number of deltas in the entry, or for a test its result.
	summaryCount = 3
	summaryBusy  = 4
	// summarySpilled says that the first delta's place holds an offset into spill in its high half, and a length.
	summarySpilled = 8
	inlineDeltas   = 2
)

const (
	firstEntries = 8
	multiplier   = 0x9E3779B97F4A7C15
)

func (c *cache) entries() int { return len(c.words) / int(c.stride) }

// reset empties the cache. A zeroed entry would answer for the key 0, which can only be at index 0. That entry gets
// the key 1, whose index is in the upper half.
func (c *cache) reset(entries int) {
	c.words, c.shift = make([]uint64, entries*int(c.stride)), uint(64-bits.TrailingZeros(uint(entries)))
	c.words[0], c.spill, c.misses = 1, nil, 0
}

// index returns the one place where a state's key can be.
func (c *cache) index(state []uint64) uint {
	hash := state[0] & c.mask[0] * multiplier
	for i := 1; i < len(state); i++ {
		hash += state[i] & c.mask[i] * rotated(i)
	}
	return uint(hash >> c.shift)
}

// rotated returns the odd multiplier of a key's word.
func rotated(word int) uint64 { return bits.RotateLeft64(0xD6E8FEB86659FD93, 7*word) | 1 }

// store makes an entry. The cache grows, up to mostBytes, while it misses more often than it has entries.
func (c *cache) store(state []uint64, summary uint64, deltas []uint64, mostBytes int) {
	if c.misses++; 2*c.misses > c.entries() && 2*8*len(c.words) <= mostBytes {
		c.grow(len(state))
	} else if 8*len(c.spill) > mostBytes {
		clear(c.words)
		c.words[0], c.spill = 1, c.spill[:0]
	}
	width, entry := len(state), c.words[c.index(state)*c.stride:][:c.stride]
	for i, word := range state {
		entry[i] = word & c.mask[i]
	}
	if len(deltas) <= inlineDeltas*width {
		entry[width] = summary | uint64(len(deltas)/width)
		copy(entry[width+1:], deltas)
		return
	}
	entry[width], entry[width+1] = summary|summarySpilled, uint64(len(c.spill))<<32|uint64(len(deltas))
	c.spill = append(c.spill, deltas...)
}

func (c *cache) grow(width int) {
	old, spill := c.words, c.spill
	c.reset(2 * c.entries())
	c.spill = spill
	for at := 0; at < len(old); at += int(c.stride) {
		entry := old[at:][:c.stride]
		// An entry is in use only if it has a key that the mask allows, and lies where that key belongs.
		if index := c.index(entry[:width]); entry[0]&^c.mask[0] == 0 && index/2*c.stride == uint(at) {
			copy(c.words[index*c.stride:], entry)
		}
	}
}

// spilled returns the summary and the deltas of a state, if its entry is there and spilled.
func (c *cache) spilled(state []uint64) (summary uint64, deltas []uint64) {
	entry := c.words[c.index(state)*c.stride:]
	for i, word := range state {
		if entry[i] != word&c.mask[i] {
			return 0, nil
		}
	}
	where := entry[len(state)+1]
	return entry[len(state)], c.spill[where>>32:][:uint32(where)]
}
