package floodmaxasync

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	Max model.UID // The largest UID heard of.
}

// Algorithm is asynchronous FloodMax.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start floods the node's own UID.
func (Algorithm) Start(n model.Outbox[model.UID]) State {
	n.Broadcast(n.UID())
	return State{Max: n.UID()}
}

// Receive floods only news, so each node sends at most n times.
func (Algorithm) Receive(s State, _ model.Port, got model.UID, n model.Outbox[model.UID]) State {
	if got > s.Max {
		s.Max = got
		n.Broadcast(got)
	}
	return s
}
