package ghs

import "github.com/recount-checker/recount/model"

type ignoresWeights struct{ Algorithm }

func (a ignoresWeights) Start(n model.Node) State {
	s := a.Algorithm.Start(n)
	for port := range s.Weights.Len() {
		s.Weights = s.Weights.With(port, model.Unit)
	}
	return s
}

type everyExitConnects struct{ Algorithm }

func (a everyExitConnects) Step(s State, in model.Round[Message]) State {
	next := a.Algorithm.Step(s, in)
	if s.Exit != noPort && !next.Best.None() {
		next.Exit = s.Exit
	}
	return next
}
