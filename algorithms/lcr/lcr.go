package lcr

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Send   model.UID // Zero when there is nothing to pass on.
	Status model.Status
}

// Algorithm is LCR.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start has the node send its own UID first.
func (Algorithm) Start(n model.Node) State { return State{UID: n.UID(), Send: n.UID()} }

// Send passes on what the node holds.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.Send, s.Send != 0 }

// Step lets only a larger UID travel on, so only the largest can come home.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	s.Send = 0
	switch got, _ := in.From(0); {
	case got > s.UID:
		s.Send = got
	case got == s.UID:
		s.Status = model.Leader
	}
	return s
}
