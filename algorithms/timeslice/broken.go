package timeslice

import "github.com/recount-checker/recount/model"

type phaseNeverAdvances struct{ Algorithm }

func (a phaseNeverAdvances) Step(s State, in model.Round[model.UID]) State {
	next := a.Algorithm.Step(s, in)
	if next.Status == model.Unknown {
		return s
	}
	return next
}

type oneRoundPhases struct{ Algorithm }

func (oneRoundPhases) Start(n model.Node) State { return State{UID: n.UID(), Wait: int(n.UID())} }
