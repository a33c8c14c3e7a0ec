package echo

import "github.com/recount-checker/recount/model"

type countsEchoesOnly struct{ Algorithm }

func (a countsEchoesOnly) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m == explorer && s.Parent != noPort {
		return s
	}
	return a.Algorithm.Receive(s, from, m, n)
}

type exploresParent struct{ Algorithm }

func (a exploresParent) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if !s.Root && s.Parent == noPort {
		n.Send(from, explorer)
	}
	return a.Algorithm.Receive(s, from, m, n)
}
