package franklin

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Queue  [2]model.Seq[model.UID] // What has arrived, by port.
	Send   [2]model.UID            // By port, and zero when there is nothing to send.
	Status model.Status
}

// Algorithm is Franklin's election.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start has the node send its UID both ways.
func (Algorithm) Start(n model.Node) State {
	return State{UID: n.UID(), Send: [2]model.UID{n.UID(), n.UID()}}
}

// Send sends what the node holds for a port.
func (Algorithm) Send(s State, out model.Port) (model.UID, bool) {
	return s.Send[out], s.Send[out] != 0
}

// Step queues the arrivals and acts on the oldest.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	for from, got := range in.All() {
		s.Queue[from] = s.Queue[from].Append(got)
	}
	return s.act()
}

func (s State) act() State {
	s.Send = [2]model.UID{}
	if s.Status == model.Unknown && s.Queue[0].Len() > 0 && s.Queue[1].Len() > 0 {
		switch rival := max(s.pop(0), s.pop(1)); {
		case rival < s.UID:
			s.Send = [2]model.UID{s.UID, s.UID}
		case rival == s.UID:
			s.Status = model.Leader
		default:
			s.Status = model.Follower
		}
	}
	for from := range model.Port(2) {
		if s.Status == model.Follower && s.Queue[from].Len() > 0 {
			s.Send[from.Opposite()] = s.pop(from)
		}
	}
	return s
}

func (s *State) pop(from model.Port) (oldest model.UID) {
	oldest, s.Queue[from] = s.Queue[from].Pop()
	return oldest
}
