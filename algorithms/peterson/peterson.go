package peterson

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	TID    model.UID // The temporary identifier, which a follower no longer has.
	First  model.UID // The first message of this phase, and zero until it arrives.
	Send   model.UID // Zero when there is nothing to send.
	Status model.Status
}

// Algorithm is Peterson's election.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start begins the first phase.
func (Algorithm) Start(n model.Node) State { return State{TID: n.UID(), Send: n.UID()} }

// Send passes on what the node holds.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.Send, s.Send != 0 }

// Step takes messages in pairs. Of two active neighbours at most one sees a local maximum before it.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	s.Send = 0
	switch got, arrived := in.From(0); {
	case !arrived || s.Status == model.Leader:
	case s.Status == model.Follower:
		s.Send = got
	case s.First == 0 && got == s.TID:
		s.Status = model.Leader
	case s.First == 0:
		s.First, s.Send = got, got
	case s.First > max(s.TID, got):
		s = State{TID: s.First, Send: s.First}
	default:
		s = State{Status: model.Follower}
	}
	return s
}
