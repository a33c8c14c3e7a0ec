package bfs

import "github.com/recount-checker/recount/model"

type reparent struct{ Algorithm }

func (a reparent) Step(s State, in model.Round[model.UID]) State {
	if sender := smallest(in); s.Parent != 0 && sender != 0 {
		s.Parent = sender
	}
	return a.Algorithm.Step(s, in)
}

type rootDefers struct{ Algorithm }

func (a rootDefers) Step(s State, in model.Round[model.UID]) State {
	if sender := smallest(in); s.Marked && s.Parent == 0 && sender < s.UID {
		s.Parent = sender
	}
	return a.Algorithm.Step(s, in)
}
