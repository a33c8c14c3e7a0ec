package sweep

import "slices"

// mostCells is the size of the longest run that the tables keep.
const mostCells = 1 << 18

// stop says how a run stopped.
type stop uint8

const (
	ended stop = iota
	looped
	pruned
	cut
)

// history is one instance's run as cells: a row for the start and for each round. It is reused from run to run.
type history struct {
	n int
	// halted is asked now and then in a long run, each of whose rounds may call the algorithm.
	halted func() bool
	cells  []cell
	// flags holds the union of each row's flags, and sent the messages of each round.
	flags []cell
	sent  []int

	stop stop
	// length is the number of rounds, which is -1 if the start is pruned. The pruned row follows the last.
	length, loopStart, messages int
	// longest is the most rounds that a run has taken to end. Shorter runs are not searched for a loop.
	longest int
	// rounds counts all that have been taken.
	rounds uint64
}

// row has room for one more cell.
func (h *history) row(round int) []cell {
	first := round * (h.n + 1)
	return h.cells[first : first+h.n : first+h.n+1]
}

func (h *history) grow() {
	if len(h.cells) > mostCells {
		panic(errTooLong)
	}
	more := max(len(h.flags), 16)
	h.cells = append(h.cells, make([]cell, more*(h.n+1))...)
	h.flags, h.sent = append(h.flags, make([]cell, more)...), append(h.sent, make([]int, more)...)
}

// stepCells is about how many cells would take the memory of a step of a kept run, apart from its nodes.
const stepCells = 32

func (h *history) isLong() bool { return h.length*(h.n+stepCells) > mostCells }

// stepper is an algorithm on a network.
type stepper interface {
	// round fills the row that follows another. It returns the union of the new cells' flags, and the messages sent.
	round(from, to []cell) (flags cell, sent int)
}

// run goes on from the start, which is in place, for at most limit rounds.
func (h *history) run(s stepper, limit int) {
	h.messages, h.length, h.stop = 0, -1, pruned
	look := min(h.longest+1, limit)
	for flags := h.flags[0]; flags&beyond == 0; {
		h.length++
		h.messages += h.sent[h.length]
		if h.length+1 == len(h.flags) {
			h.grow()
		}
		flags, h.sent[h.length+1] = s.round(h.row(h.length), h.row(h.length+1))
		h.flags[h.length+1] = flags
		if flags&busy == 0 {
			h.stop, h.longest = ended, max(h.longest, h.length)
			break
		}
		if h.length%64 == 63 && h.halted != nil && h.halted() {
			panic(errTooLong)
		}
		if h.length < look {
			continue
		}
		if h.findLoop() {
			break
		}
		if look = min(2*look, limit); h.length >= limit {
			h.stop = cut
			break
		}
	}
	h.rounds += uint64(h.length + 2)
}

func (h *history) same(i, j int) bool {
	return slices.EqualFunc(h.row(i), h.row(j), func(a, b cell) bool { return a.local() == b.local() })
}

// findLoop cuts the run back to its first revisit of a state, if it has one.
func (h *history) findLoop() bool {
	period := 1
	for period <= h.length && !h.same(h.length-period, h.length) {
		period++
	}
	if period > h.length {
		return false
	}
	for h.loopStart = 0; !h.same(h.loopStart, h.loopStart+period); {
		h.loopStart++
	}
	for ; h.length > h.loopStart+period; h.length-- {
		h.messages -= h.sent[h.length]
	}
	h.stop = looped
	return true
}
