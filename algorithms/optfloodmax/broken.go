package optfloodmax

import "github.com/recount-checker/recount/model"

type stopsWhenQuiet struct{ Algorithm }

func (a stopsWhenQuiet) Step(s State, in model.Round[model.UID]) State {
	if s = a.Algorithm.Step(s, in); !s.News {
		return s.decide()
	}
	return s
}
