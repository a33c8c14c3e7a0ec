package peterson

import "github.com/recount-checker/recount/model"

type keepsOwnTID struct{ Algorithm }

func (a keepsOwnTID) Step(s State, in model.Round[model.UID]) State {
	next := a.Algorithm.Step(s, in)
	if next.TID > s.TID {
		return State{TID: s.TID, Send: s.TID}
	}
	return next
}

type looksBackOnly struct{ Algorithm }

func (a looksBackOnly) Step(s State, in model.Round[model.UID]) State {
	if got, arrived := in.From(0); arrived && s.First > got {
		return State{TID: s.First, Send: s.First}
	}
	return a.Algorithm.Step(s, in)
}
