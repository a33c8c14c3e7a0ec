package lcrasync

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Status model.Status
}

// Algorithm is asynchronous LCR.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start sends the node's own UID.
func (Algorithm) Start(n model.Outbox[model.UID]) State {
	n.Send(0, n.UID())
	return State{UID: n.UID()}
}

// Receive lets only a larger UID travel on, so only the largest can come home.
func (Algorithm) Receive(s State, _ model.Port, got model.UID, n model.Outbox[model.UID]) State {
	switch {
	case got > s.UID:
		n.Send(0, got)
	case got == s.UID:
		s.Status = model.Leader
	}
	return s
}
