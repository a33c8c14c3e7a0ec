package ghsasync

import "github.com/recount-checker/recount/model"

type answersEarly struct{ Algorithm }

func (a answersEarly) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Kind == test {
		m.Level = 0
	}
	return a.Algorithm.Receive(s, from, m, n)
}

type dropsEarly struct{ Algorithm }

func (a dropsEarly) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	s = a.Algorithm.Receive(s, from, m, n)
	s.Deferred = model.Seq[arrival]{}
	return s
}
