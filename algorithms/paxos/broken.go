package paxos

import "github.com/recount-checker/recount/model"

type ignoresAccepted struct{ Algorithm }

func (a ignoresAccepted) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Kind == promise {
		m.Proposal = proposal{}
		if s.Awaits == promise {
			s.Best = proposal{}
		}
	}
	return a.Algorithm.Receive(s, from, m, n)
}

type forgetsPromise struct{ Algorithm }

func (forgetsPromise) Restart(s State, _ model.Outbox[Message]) State {
	s.Promised = s.Accepted.Ballot
	return s.stable()
}
