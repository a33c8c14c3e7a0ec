package lcr

import "github.com/recount-checker/recount/model"

type forwardAll struct{ Algorithm }

func (a forwardAll) Step(s State, in model.Round[model.UID]) State {
	s = a.Algorithm.Step(s, in)
	if got, _ := in.From(0); got < s.UID {
		s.Send = got
	}
	return s
}

type neverClears struct{ Algorithm }

func (a neverClears) Step(s State, in model.Round[model.UID]) State {
	next := a.Algorithm.Step(s, in)
	if next.Send == 0 {
		next.Send = s.Send
	}
	return next
}
