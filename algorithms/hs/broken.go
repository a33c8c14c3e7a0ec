package hs

import "github.com/recount-checker/recount/model"

// fromPrevious is the port at which position i-1 is heard, when ports are fixed.
const fromPrevious model.Port = 1

// transcription is HS with either or both of two slips that circulated transcriptions have.
type transcription struct {
	Algorithm
	oneSidedRelay, eitherReply bool
}

func (a transcription) Step(s State, in model.Round[Message]) State {
	got := arrivals(in)
	s = s.serveOutbound(got)
	if !a.oneSidedRelay {
		s = s.relayInbound(got)
	} else if m := got[fromPrevious]; m.Direction == In && m.UID != s.UID {
		s.Send = [2]Message{m, m}
	}
	if back := s.returned(got); back == 2 || back == 1 && a.eitherReply {
		s = s.begin(s.Phase + 1)
	}
	return s
}

// haltsAtOnce has a follower halt before it has passed the report on.
type haltsAtOnce struct{ halting }

func (a haltsAtOnce) Step(s State, in model.Round[Message]) State {
	if s = a.halting.Step(s, in); s.Status == model.Follower {
		s.Send = [2]Message{}
	}
	return s
}

type leaderObeysReport struct{ halting }

func (a leaderObeysReport) Step(s State, in model.Round[Message]) State {
	if s.Status == model.Leader && arrivals(in) != [2]Message{} {
		s.Status = model.Unknown
	}
	return a.halting.Step(s, in)
}
