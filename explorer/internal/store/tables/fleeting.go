package tables

import (
	"unsafe"

	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// reuse tells whether it pays to memoise the calls that read the shared value. It does not if that is most of the state.
// Some values are memoised regardless, to keep count, and to have calls that are repeated for impurity.
type reuse struct{ hits, misses int }

const sampleEvery = 256

func (r *reuse) count(shared uint32, known bool) {
	if shared%sampleEvery == 0 && known {
		r.hits++
	} else if shared%sampleEvery == 0 {
		r.misses++
	}
}

func (r *reuse) keeps(shared uint32) bool {
	return shared%sampleEvery == 0 || shared < wholeValues || r.misses < 32 || 2*r.hits > r.misses
}

// fleeting is an evaluator's room for the calls that are not memoised, which allocate nothing.
type fleeting struct {
	in        lts.Input
	trial     any
	reactions []lts.Reaction
	gather    func(lts.Reaction) bool
	moves     []move
	scene     judge.Scene
	// covered holds some of the labels that are in the coverage, by a hash of their addresses.
	covered [1 << 8]*lts.Label
}

// fleetingMoves returns moves that last until its next call.
func (c *Evaluator) fleetingMoves(h *handler, input uint32) []move {
	f := &c.fleeting
	if f.gather == nil {
		f.in, f.gather = lts.Input{Searching: true, Trial: &f.trial}, c.t.gathering(&f.reactions)
	}
	c.effect, c.Fleeting, f.reactions = max(c.effect, Called), true, f.reactions[:0]
	given := c.prepare(h, input, &f.in)
	h.Run(&f.in, f.gather)
	f.moves = c.internReactions(h, &f.in, given, f.reactions, f.moves)
	for i := range f.moves {
		f.moves[i].fleeting = true
	}
	return f.moves
}

// isCovered reports whether a move is in the coverage, which it is about to be otherwise.
func (c *Evaluator) isCovered(m *move) bool {
	switch {
	case c.aside:
		return true
	case !m.fleeting:
		return m.covered.Load() || m.covered.Swap(true)
	}
	place := &c.fleeting.covered[uint8(Absorb(0, uint64(uintptr(unsafe.Pointer(m.label))))>>56)]
	if *place == m.label {
		return true
	}
	*place = m.label
	known := c.covered[m.label.Action]
	c.covered[m.label.Action] = true
	return known
}
