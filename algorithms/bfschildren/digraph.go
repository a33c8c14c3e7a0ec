package bfschildren

import (
	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/model"
)

func (s State) sendOneWay() (Message, bool) {
	m := Message{Kind: done, From: s.UID, Answers: s.Relay.Fresh}
	if s.Fresh {
		m.Kind = search
	}
	return m, s.Fresh || m.Answers.Len() > 0
}

// stepOneWay answers every search but the parent's at once, and that one when all of its own have been answered.
func (s State) stepOneWay(in model.Round[Message]) State {
	s.Relay = s.Relay.Sent()
	for from, m := range in.All() {
		if m.Kind == search {
			s.searched(from, m.From)
		}
	}
	for from, m := range in.All() {
		if m.Kind == search && (!s.Fresh || from != s.Up) {
			s.hear(flood.Answer{From: s.UID, To: m.From, In: from})
		}
		for answer := range m.Answers.All() {
			s.hear(answer)
		}
	}
	if s.Stage == waiting && s.Unheard == 0 {
		if s.Stage = reported; s.Parent != 0 {
			s.hear(flood.Answer{From: s.UID, To: s.Parent, In: s.Up, Child: true})
		}
	}
	return s
}

func (s *State) hear(a flood.Answer) {
	if s.Relay.Add(a) && a.To == s.UID {
		if s.Unheard--; a.Child {
			s.Children = s.Children.With(a.From)
		}
	}
}
