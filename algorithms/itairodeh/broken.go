package itairodeh

import "github.com/recount-checker/recount/model"

type ignoresTies struct{ Algorithm }

func (a ignoresTies) Step(s State, in model.Round[Message]) State {
	s.Tied = false
	return a.Algorithm.Step(s, in)
}

type yieldsOnTie struct{ Algorithm }

func (a yieldsOnTie) Step(s State, in model.Round[Message]) State {
	s.Beaten = s.Beaten || s.Tied
	return a.Algorithm.Step(s, in)
}

type drawsOnce struct{ Algorithm }

func (a drawsOnce) Step(s State, in model.Round[Message]) State {
	if got, _ := in.From(0); got.Hops == s.Size && s.Tied && !s.Beaten {
		return candidate(s.Size, s.Draw)
	}
	return a.Algorithm.Step(s, in)
}
