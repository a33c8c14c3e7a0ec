package variablespeeds

import "github.com/recount-checker/recount/model"

type byteTimer struct{ Algorithm }

func (a byteTimer) Start(n model.Node) State { return wrapped(a.Algorithm.Start(n)) }

func (a byteTimer) Step(s State, in model.Round[model.UID]) State {
	return wrapped(a.Algorithm.Step(s, in))
}

func wrapped(s State) State {
	s.Wait %= 256
	return s
}

type anyTokenElects struct{ Algorithm }

func (a anyTokenElects) Step(s State, in model.Round[model.UID]) State {
	s = a.Algorithm.Step(s, in)
	if got, _ := in.From(0); got == s.Least {
		s.Status = model.Leader
	}
	return s
}
