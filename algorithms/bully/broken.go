package bully

import "github.com/recount-checker/recount/model"

type shortTimeout struct{ Algorithm }

func (a shortTimeout) Timer(s State) model.Timer {
	if s.Role == challenging {
		return model.TimerAnyTime
	}
	return a.Algorithm.Timer(s)
}

type neverSuspects struct{ Algorithm }

func (a neverSuspects) Timer(s State) model.Timer {
	if s.Role == following {
		return model.TimerOff
	}
	return a.Algorithm.Timer(s)
}
