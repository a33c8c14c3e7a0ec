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
