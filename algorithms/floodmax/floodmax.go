package floodmax

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Best   model.UID // The largest UID heard of.
	Left   int       // The rounds still to run.
	Status model.Status
}

// Algorithm is FloodMax.
type Algorithm struct{}

// Knows declares that a node knows its UID and the diameter.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsDiameter }

// Start sets the node to flood for D rounds.
func (Algorithm) Start(n model.Node) State { return start(n.UID(), n.Diameter()) }

// Send floods the best UID while rounds are left.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.Best, s.Left > 0 }

// Step keeps the largest UID. After r rounds it is the largest within r hops.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	if s.Left == 0 {
		return s
	}
	for _, got := range in.All() {
		s.Best = max(s.Best, got)
	}
	s.Left--
	return s.decideIfDue()
}

func start(uid model.UID, rounds int) State {
	return State{UID: uid, Best: uid, Left: rounds}.decideIfDue()
}

func (s State) decideIfDue() State {
	switch {
	case s.Left > 0:
	case s.Best == s.UID:
		s.Status = model.Leader
	default:
		s.Status = model.Follower
	}
	return s
}
