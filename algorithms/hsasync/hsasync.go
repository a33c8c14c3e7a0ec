package hsasync

import (
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/model"
)

// Message is a candidate's token, as in the synchronous algorithm.
type Message = hs.Message

// State is one node's state.
type State struct {
	UID     model.UID
	Phase   int
	OneBack bool // One of this phase's two tokens has returned.
	Status  model.Status
}

// Algorithm is asynchronous HS.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start begins phase 0.
func (Algorithm) Start(n model.Outbox[Message]) State { return begin(0, n) }

// Receive serves another's token, or takes back the node's own.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	switch own := m.UID == s.UID; {
	case own && m.Direction == hs.Out:
		s.Status = model.Leader
	case own && s.OneBack:
		s = begin(s.Phase+1, n)
	case own:
		s.OneBack = true
	case m.Direction == hs.In:
		n.Send(from.Opposite(), m)
	case m.UID > s.UID && m.Hops > 1:
		n.Send(from.Opposite(), Message{UID: m.UID, Direction: hs.Out, Hops: m.Hops - 1})
	case m.UID > s.UID:
		n.Send(from, Message{UID: m.UID, Direction: hs.In, Hops: 1})
	}
	return s
}

func begin(phase int, n model.Outbox[Message]) State {
	n.Broadcast(Message{UID: n.UID(), Direction: hs.Out, Hops: 1 << phase})
	return State{UID: n.UID(), Phase: phase}
}
