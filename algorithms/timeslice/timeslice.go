package timeslice

import (
	"math"

	"github.com/recount-checker/recount/model"
)

// State is one node's state.
type State struct {
	UID    model.UID
	Wait   int       // The rounds up to and including the first of its phase, and zero once it has decided.
	Relay  model.UID // Zero when there is nothing to pass on.
	Status model.Status
}

// Algorithm is TimeSlice.
type Algorithm struct{}

// Knows declares that a node knows its UID and n.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsSize }

// Start waits for round (u-1)n+1.
func (Algorithm) Start(n model.Node) State {
	return State{UID: n.UID(), Wait: rounds(n.UID()-1, n.Size()) + 1}
}

// Send sends the node's own token when its phase comes, or passes on another.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) {
	if s.Wait == 1 {
		return s.UID, true
	}
	return s.Relay, s.Relay != 0
}

// Step decides on the node's phase or on a token, whichever comes first.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	switch got, arrived := in.From(0); {
	case s.Status != model.Unknown:
		s.Relay = 0
	case s.Wait == 1:
		s.Wait, s.Status = 0, model.Leader
	case arrived:
		s.Wait, s.Relay, s.Status = 0, got, model.Follower
	default:
		s.Wait--
	}
	return s
}

// rounds returns the length of so many phases. It saturates far beyond any run that could be checked.
func rounds(phases model.UID, n int) int { return min(int(phases), math.MaxInt/2/n) * n }
