package twophasecommit

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// Phase is how far a manager or the coordinator has come.
type Phase uint8

// The phases. The coordinator is never Prepared.
const (
	Working Phase = iota
	Prepared
	Committed
	Aborted
)

// String returns the phase in lower case.
func (p Phase) String() string { return enum.Name(p, "working", "prepared", "committed", "aborted") }

// State is one manager's state, with all that concerns it alone. That keeps its name out of the shared value.
type State struct {
	Phase Phase
	Voted bool // Its "prepared" message has been sent.
	Noted bool // The coordinator has received that message.
}

// Coordinator is the shared value. Its phase also says whether "commit" or "abort" has been sent.
type Coordinator struct {
	Phase   Phase
	Awaited int // The managers that it has not noted.
}

// Algorithm is two-phase commit.
type Algorithm struct{}

// Knows declares that managers are anonymous.
func (Algorithm) Knows() model.Knowledge { return model.KnowsNothing }

// StartShared has the coordinator await every manager.
func (Algorithm) StartShared(n int, _ model.Coin) Coordinator { return Coordinator{Awaited: n} }

// Start has the manager working.
func (Algorithm) Start(model.Node) State { return State{} }

// SharedMoves offers the coordinator's decisions.
func (Algorithm) SharedMoves(c Coordinator, offer func(string, Coordinator)) {
	if c.Phase != Working {
		return
	}
	if c.Awaited == 0 {
		offer("commit", Coordinator{Phase: Committed})
	}
	offer("abort", Coordinator{Phase: Aborted, Awaited: c.Awaited})
}

// Moves offers a manager's moves, and the coordinator's receipt of its vote.
func (Algorithm) Moves(s State, c Coordinator, offer func(string, State, Coordinator)) {
	if s.Phase == Working {
		offer("prepare", State{Phase: Prepared, Voted: true}, c)
		offer("refuse", s.in(Aborted), c)
	}
	switch {
	case c.Phase == Committed:
		offer("receive-commit", s.in(Committed), c)
	case c.Phase == Aborted:
		offer("receive-abort", s.in(Aborted), c)
	case s.Voted:
		if !s.Noted {
			s.Noted = true
			c.Awaited--
		}
		offer("note-prepared", s, c)
	}
}

func (s State) in(phase Phase) State {
	s.Phase = phase
	return s
}
