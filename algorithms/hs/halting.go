package hs

import "github.com/recount-checker/recount/model"

// halting is HS with a last lap that tells the losers.
type halting struct{ Algorithm }

// Step is that of HS until the node has decided, and then ignores all input. A report goes on the way it was going, so
// the nodes need not agree on which way is clockwise.
func (a halting) Step(s State, in model.Round[Message]) State {
	if s.Status != model.Unknown {
		s.Send = [2]Message{}
		return s
	}
	if s = a.Algorithm.Step(s, in); s.Status == model.Leader {
		s.Send[0] = Message{UID: s.UID, Direction: report}
	}
	for from, m := range in.All() {
		if m.Direction == report {
			s.Status, s.Send[from.Opposite()] = model.Follower, m
		}
	}
	return s
}
