package hsasync

import "github.com/recount-checker/recount/model"

type staleReply struct{ Algorithm }

func (a staleReply) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	next := a.Algorithm.Receive(s, from, m, n)
	next.OneBack = next.OneBack || s.OneBack
	return next
}

type forgetsReply struct{ Algorithm }

func (a forgetsReply) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.UID != s.UID {
		s.OneBack = false
	}
	return a.Algorithm.Receive(s, from, m, n)
}
