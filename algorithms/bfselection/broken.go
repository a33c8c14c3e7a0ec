package bfselection

import "github.com/recount-checker/recount/model"

type reportsOwnUID struct{ Algorithm }

func (a reportsOwnUID) Send(s State, out model.Port) (Message, bool) {
	for root, t := range s.Trees.All() {
		t.Largest = s.UID
		s.Trees = s.Trees.With(root, t)
	}
	return a.Algorithm.Send(s, out)
}

type haltsOnDeciding struct{ Algorithm }

func (a haltsOnDeciding) Step(s State, in model.Round[Message]) State {
	if s = a.Algorithm.Step(s, in); s.Status != model.Unknown {
		s.Trees = model.Map[model.UID, tree]{}
	}
	return s
}
