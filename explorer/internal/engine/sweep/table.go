package sweep

import "math/bits"

// table is a hash table from non-zero words to words, with open addressing, so that a look-up touches one cache line.
type table struct {
	slots []slot
	shift uint8
	count int
}

type slot struct{ key, value uint64 }

// golden is 2^64 divided by the golden ratio, for multiplicative hashing.
const golden = 0x9e3779b97f4a7c15

func newTable() table { return tableOf(1 << 6) }

func tableOf(slots int) table {
	return table{slots: make([]slot, slots), shift: uint8(64 - bits.TrailingZeros(uint(slots)))}
}

// find returns the slot that holds a key, or else the empty one in which it belongs.
func (t *table) find(key uint64) *slot {
	for i := key * golden >> (t.shift & 63); ; i = (i + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

// get returns 0 for a key that is absent.
func (t *table) get(key uint64) uint64 { return t.find(key).value }

// put adds a key that is absent.
func (t *table) put(key, value uint64) {
	// A second probe is a mispredicted branch, so a table stays sparse for as long as that costs little memory.
	const roomy = 1 << 18
	if t.count++; 2*t.count > len(t.slots) || 8*t.count > len(t.slots) && len(t.slots) < roomy {
		old, count := t.slots, t.count
		*t = tableOf(2 * len(old))
		t.count = count
		for _, s := range old {
			if s.key != 0 {
				*t.find(s.key) = s
			}
		}
	}
	*t.find(key) = slot{key, value}
}

// number returns the value of a key, and gives a new key a value of its own, which is not 0.
func (t *table) number(key uint64) uint64 {
	value := t.get(key)
	if value == 0 {
		value = uint64(t.count + 1)
		t.put(key, value)
	}
	return value
}
