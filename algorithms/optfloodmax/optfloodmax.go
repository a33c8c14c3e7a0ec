package optfloodmax

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Best   model.UID // The largest UID heard of.
	News   bool      // Best is yet to be sent.
	Left   int       // The rounds still to run.
	Status model.Status
}

// Algorithm is OptFloodMax.
type Algorithm struct{}

// Knows declares that a node knows its UID and the diameter.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsDiameter }

// Start has the node's own UID as news.
func (Algorithm) Start(n model.Node) State {
	s := State{UID: n.UID(), Best: n.UID(), News: true, Left: n.Diameter()}
	if s.Left == 0 {
		return s.decide()
	}
	return s
}

// Send floods news, even back the way it came.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.Best, s.News }

// Step keeps the largest UID. After r rounds it is the largest within r hops, as in FloodMax.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	if s.Left == 0 {
		return s
	}
	s.News = false
	for _, got := range in.All() {
		if got > s.Best {
			s.Best, s.News = got, true
		}
	}
	if s.Left--; s.Left == 0 {
		return s.decide()
	}
	return s
}

func (s State) decide() State {
	if s.Best == s.UID {
		return State{UID: s.UID, Best: s.Best, Status: model.Leader}
	}
	return State{UID: s.UID, Best: s.Best, Status: model.Follower}
}
