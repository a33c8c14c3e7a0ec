package bfs

import (
	"math/bits"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// layout packs a vector of interned values into words, as Spin's collapse compression does. A slot gets the next free bit
// whenever its numbers outgrow the bits that it has. Its bits are therefore scattered, but every state packed earlier stays
// valid, with 0 in the new place.
type layout struct {
	mu sync.Mutex
	// owners holds the slot of each bit.
	owners []int
	sizes  []int
}

// packer is one worker's copy of the layout.
type packer struct {
	shared *layout
	// places holds the positions of each slot's bits, lowest first.
	places [][]uint32
	// runs has the same, as stretches of bits that lie side by side.
	runs [][]run
	// owners is by bit.
	owners []owner
	bits   int
	// codes holds, by slot, the packed form of each small number.
	codes [][]code
}

// run says that the bits of a slot's number that are in mask, once shifted down by from, stand in a word from a bit on.
type run struct {
	word, mask uint32
	from, to   uint8
}

// code is as many words as the processor can gather in its registers.
type code [4]uint64

// owner says what a bit of a packed state is worth, and in which slot.
type owner struct{ slot, weight uint32 }

func wordsFor(bits int) int { return max(1, (bits+63)/64) }

// update catches up with the layout, after giving a slot enough bits for a number.
func (p *packer) update(slot int, number uint32) {
	l := p.shared
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.sizes[slot] < bits.Len32(number); l.sizes[slot]++ {
		l.owners = append(l.owners, slot)
	}
	for ; p.bits < len(l.owners); p.bits++ {
		slot := l.owners[p.bits]
		p.owners = append(p.owners, owner{uint32(slot), 1 << len(p.places[slot])})
		if places, runs := p.places[slot], p.runs[slot]; p.bits%64 > 0 && len(places) > 0 && int(places[len(places)-1]) == p.bits-1 {
			runs[len(runs)-1].mask = 2*runs[len(runs)-1].mask + 1
		} else {
			p.runs[slot] = append(runs, run{uint32(p.bits / 64), 1, uint8(len(places)), uint8(p.bits % 64)})
		}
		p.places[slot] = append(p.places[slot], uint32(p.bits))
	}
}

// flip inverts the bits of a slot that are set in change. It fails if they need more words than the state has.
func (p *packer) flip(state []uint64, slot int, change uint32) bool {
	if bits.Len32(change) > len(p.places[slot]) {
		p.update(slot, change)
	}
	for _, r := range p.runs[slot] {
		if part := uint64(change >> (r.from % 32) & r.mask); int(r.word) < len(state) {
			state[r.word] ^= part << (r.to % 64)
		} else if part != 0 {
			return false
		}
	}
	return true
}

// appendDelta appends the words that turn one vector into another, which differ only in these slots.
func (p *packer) appendDelta(words []uint64, width int, slots []int, from, to tables.Vector) (_ []uint64, fits bool) {
	for range width {
		words = append(words, 0)
	}
	delta, fits := words[len(words)-width:], true
	for _, slot := range slots {
		if change := from[slot] ^ to[slot]; change != 0 {
			fits = p.flip(delta, slot, change) && fits
		}
	}
	return words, fits
}

// unpack sets some slots of a vector.
func (p *packer) unpack(state []uint64, slots []int, into tables.Vector) {
	for _, slot := range slots {
		var number uint32
		for _, r := range p.runs[slot] {
			if int(r.word) < len(state) {
				number |= uint32(state[r.word]>>(r.to%64)) & r.mask << (r.from % 32)
			}
		}
		into[slot] = number
	}
}

// unpackAll sets a whole vector.
func (p *packer) unpackAll(state []uint64, into tables.Vector) {
	clear(into)
	for i, word := range state {
		for ; word != 0; word &= word - 1 {
			o := p.owners[64*i+bits.TrailingZeros64(word)]
			into[o.slot] |= o.weight
		}
	}
}

// packAll packs a whole vector into a state. It fails if that has too few words.
func (p *packer) packAll(v tables.Vector, into []uint64) (fits bool) {
	clear(into)
	if p.codes == nil {
		p.codes = make([][]code, len(v))
	}
	var a, b, c, d uint64
	fits = true
	for slot, codes := range p.codes[:len(v)] {
		if number := v[slot]; int(number) < len(codes) {
			found := &codes[number]
			a, b, c, d = a|found[0], b|found[1], c|found[2], d|found[3]
		} else if fits = p.flip(into, slot, number) && fits; len(into) <= len(code{}) {
			p.encode(slot, number)
		}
	}
	for i, word := range (code{a, b, c, d}) {
		if i < len(into) {
			into[i] |= word
		} else if word != 0 {
			return false
		}
	}
	return fits
}

// encode extends a slot's codes towards a number.
func (p *packer) encode(slot int, number uint32) {
	const mostCodes = 1 << 15
	for next := len(p.codes[slot]); next <= min(int(number), mostCodes/len(p.codes)); next++ {
		var added code
		if !p.flip(added[:], slot, uint32(next)) {
			return
		}
		p.codes[slot] = append(p.codes[slot], added)
	}
}

// mask sets the bits of some slots.
func (p *packer) mask(slots []int, into []uint64) {
	for _, slot := range slots {
		for _, place := range p.places[slot] {
			if word := int(place / 64); word < len(into) {
				into[word] |= 1 << (place % 64)
			}
		}
	}
}
