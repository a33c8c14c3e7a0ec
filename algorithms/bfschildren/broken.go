package bfschildren

import "github.com/recount-checker/recount/model"

type reportsAtOnce struct{ Algorithm }

func (a reportsAtOnce) Step(s State, in model.Round[Message]) State {
	if s.Stage == reporting {
		s.Stage = reported
	}
	if s = a.Algorithm.Step(s, in); s.Fresh {
		s.Stage = reporting
	}
	return s
}

type adoptsSearchers struct{ Algorithm }

func (a adoptsSearchers) Step(s State, in model.Round[Message]) State {
	for _, m := range in.All() {
		if s.Stage != unmarked {
			s.Children = s.Children.With(m.From)
		}
	}
	return a.Algorithm.Step(s, in)
}

type assumesTwoWay struct{ Algorithm }

func (a assumesTwoWay) Start(n model.Node) State {
	s := a.Algorithm.Start(n)
	s.Directed, s.Unheard = false, n.InPorts()
	return s
}
