package ghs

import (
	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
)

type ignoresWeights struct{ Algorithm }

func (a ignoresWeights) Start(n model.Node) State {
	s := a.Algorithm.Start(n)
	for port := range s.Weights.Len() {
		s.Weights = s.Weights.With(port, model.Unit)
	}
	return s
}

type ignoresTies struct{ Algorithm }

func (a ignoresTies) Step(s State, in model.Round[Message]) State {
	next := a.Algorithm.Step(s, in)
	for from, m := range in.All() {
		if weight := s.Weights.At(int(from)); m.Kind == Probe && m.Component != s.Component && weight == next.Best.Weight {
			next.Best, next.Exit = kruskal.KeyOf(weight, s.UID, m.From), from
			break
		}
	}
	return next
}

type everyExitConnects struct{ Algorithm }

func (a everyExitConnects) Step(s State, in model.Round[Message]) State {
	next := a.Algorithm.Step(s, in)
	if s.Exit != noPort && !next.Best.None() {
		next.Exit = s.Exit
	}
	return next
}
