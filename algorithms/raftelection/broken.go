package raftelection

import "github.com/recount-checker/recount/model"

type forgetsVote struct{ Algorithm }

func (forgetsVote) Restart(s State, _ model.Outbox[Message]) State { return State{Term: s.Term} }

type staleVotes struct{ Algorithm }

func (a staleVotes) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Kind == vote {
		m.Term = max(m.Term, s.Term)
	}
	return a.Algorithm.Receive(s, from, m, n)
}
