package reduce

import (
	"iter"
	"math/bits"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// letter is a message on a link.
type letter struct{ link, message uint32 }

// alphabet numbers letters, in blocks that each belong to one link.
type alphabet struct {
	places  tables.Memo
	letters []letter
	// next holds, by link, the next number in its latest block.
	next []uint32
}

// blockSize is how many marks fit in a word.
const blockSize = 16

func (a *alphabet) letter(l letter) uint32 {
	number, known := a.places.Get(l.link, l.message)
	if !known {
		next := cell(&a.next, l.link)
		if *next%blockSize == 0 {
			*next, a.letters = uint32(len(a.letters)), append(a.letters, make([]letter, blockSize)...)
		}
		number, a.letters[*next], *next = *next, l, *next+1
		a.places.Put(l.link, l.message, number)
	}
	return number
}

// arrival is the number of a letter, and of its receiver's state.
type arrival struct{ letter, state uint32 }

func (a arrival) in(state uint32) arrival { return arrival{a.letter, state} }

// mark only ever rises, but for relied, which falls to stale between passes.
type mark uint32

const (
	unknown mark = iota
	stale
	// relied is stale, and a message was dropped on that ground.
	relied
	live
)

// marks holds a word for each state and block of letters. Most pairs of the two never meet, so it is a hash table.
type marks struct{ tables.Memo }

func (m *marks) block(a arrival) uint32 {
	word, _ := m.Get(a.state, a.letter/blockSize)
	return word
}

func (m *marks) mark(a arrival) mark { return mark(m.block(a) >> (2 * (a.letter % blockSize)) & 3) }

// set reports whether the arrival is the first of its state and block.
func (m *marks) set(a arrival, to mark) (first bool) {
	word, first := m.At(a.state, a.letter/blockSize)
	shift := 2 * (a.letter % blockSize)
	*word = *word&^(3<<shift) | uint32(to)<<shift
	return first
}

// lowBits has the lower bit of each mark in a word.
const lowBits = 0x55555555

// staleIn has the lower bit of each mark that is stale or relied.
func staleIn(word uint32) uint32 { return (word ^ word>>1) & lowBits }

// owed yields the letters of a block that are stale in one state, and not known to be in another.
func (m *marks) owed(block, from, to uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		first := block * blockSize
		for rest := staleIn(m.block(arrival{first, from})) &^ staleIn(m.block(arrival{first, to})); rest != 0; rest &= rest - 1 {
			if !yield(first + uint32(bits.TrailingZeros32(rest)/2)) {
				return
			}
		}
	}
}

// release makes every relied mark stale.
func (m *marks) release() {
	m.Update(func(word uint32) uint32 { return word ^ 3*(word>>1&^word&lowBits) })
}
