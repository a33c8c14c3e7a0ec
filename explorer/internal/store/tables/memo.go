package tables

import "math/bits"

// Memo is a hash table for one goroutine's hottest lookups, which a Go map makes several times slower. It maps a pair of
// numbers to a number. The zero value is empty.
type Memo struct {
	// entries hold the first number plus 1, so that zero is empty.
	entries []memoEntry
	used    int
}

type memoEntry struct{ a, b, value uint32 }

// MemoBytes is about what an entry takes, with the table's slack.
const MemoBytes = 20

func (m *Memo) find(a, b uint32) *memoEntry {
	const odd = 0x9E3779B97F4A7C15
	at, _ := bits.Mul64((uint64(a)<<32|uint64(b))*odd, uint64(len(m.entries)))
	for ; ; at++ {
		if e := &m.entries[at&uint64(len(m.entries)-1)]; e.a == a+1 && e.b == b || e.a == 0 {
			return e
		}
	}
}

// Len returns the number of pairs.
func (m *Memo) Len() int { return m.used }

// Get returns 0 and false for a pair that is not there.
func (m *Memo) Get(a, b uint32) (uint32, bool) {
	if m.used == 0 {
		return 0, false
	}
	e := m.find(a, b)
	return e.value, e.a != 0
}

// At returns the place of a pair's value, which lasts until another is added. A new pair has the value 0.
func (m *Memo) At(a, b uint32) (value *uint32, added bool) {
	if 3*m.used >= 2*len(m.entries) {
		old := m.entries
		m.entries = make([]memoEntry, max(8, 2*len(old)))
		for _, e := range old {
			if e.a != 0 {
				*m.find(e.a-1, e.b) = e
			}
		}
	}
	e := m.find(a, b)
	if added = e.a == 0; added {
		*e, m.used = memoEntry{a: a + 1, b: b}, m.used+1
	}
	return &e.value, added
}

// Put sets the value of a pair.
func (m *Memo) Put(a, b, value uint32) {
	place, _ := m.At(a, b)
	*place = value
}

// Update replaces each value. Change must keep 0.
func (m *Memo) Update(change func(uint32) uint32) {
	for i := range m.entries {
		m.entries[i].value = change(m.entries[i].value)
	}
}
