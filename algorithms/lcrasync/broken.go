package lcrasync

import "github.com/recount-checker/recount/model"

type forwardAll struct{ Algorithm }

func (a forwardAll) Receive(s State, from model.Port, got model.UID, n model.Outbox[model.UID]) State {
	if got < s.UID {
		n.Send(0, got)
	}
	return a.Algorithm.Receive(s, from, got, n)
}

type leaderForwards struct{ Algorithm }

func (a leaderForwards) Receive(s State, from model.Port, got model.UID, n model.Outbox[model.UID]) State {
	if got == s.UID {
		n.Send(0, got)
	}
	return a.Algorithm.Receive(s, from, got, n)
}
