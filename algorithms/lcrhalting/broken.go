package lcrhalting

import "github.com/recount-checker/recount/model"

type leaderObeysReport struct{ Algorithm }

func (a leaderObeysReport) Step(s State, in model.Round[Message]) State {
	if got, _ := in.From(0); got.Kind == report && s.Status == model.Leader {
		s.Status = model.Unknown
	}
	return a.Algorithm.Step(s, in)
}

type relaysOnly struct{ Algorithm }

func (a relaysOnly) Step(s State, in model.Round[Message]) State {
	if s = a.Algorithm.Step(s, in); s.Status == model.Follower {
		s.Status = model.Unknown
	}
	return s
}
