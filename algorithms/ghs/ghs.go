package ghs

import (
	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
)

// Algorithm is SynchGHS.
type Algorithm struct {
	// Maximum builds the spanning tree of greatest weight.
	Maximum bool
	_       struct{}
}

// Knows declares that a node knows its UID, n and its edges' weights.
func (Algorithm) Knows() model.Knowledge {
	return model.KnowsUID | model.KnowsSize | model.KnowsWeights
}

// Start makes the node the head of its own component.
func (a Algorithm) Start(n model.Node) State {
	s := State{UID: n.UID(), Component: n.UID(), Parent: noPort, Exit: noPort, Send: Probe, Size: n.Size()}
	for port := range model.Port(n.InPorts()) {
		s.Weights = s.Weights.Append(a.sign() * n.Weight(port))
	}
	return s
}

func (a Algorithm) sign() model.Distance {
	if a.Maximum {
		return -1
	}
	return 1
}

// Send sends each kind of message on the ports that it is for.
func (Algorithm) Send(s State, out model.Port) (Message, bool) {
	toChild := s.Tree.Has(out) && out != s.Parent
	switch s.Send {
	case Probe:
		return Message{Kind: Probe, From: s.UID, Component: s.Component}, !s.Tree.Has(out)
	case Report:
		return Message{Kind: Report, Edge: s.Best}, out == s.Parent
	case Choice:
		return Message{Kind: Choice, Edge: s.Best}, toChild
	case Connect:
		return Message{Kind: Connect}, out == s.Exit
	case Rename:
		return Message{Kind: Rename, Component: s.Component}, toChild
	default:
		return Message{}, false
	}
}

// Step handles the arrivals, and then what the clock asks for.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	sent := s.Send
	s.Send = 0
	if sent == Choice && s.Best.None() && s.Parent == noPort {
		s.Status = model.Leader
	}
	if s.Status != model.Unknown {
		return s
	}
	for from, m := range in.All() {
		s = s.receive(from, m)
	}
	return s.tick()
}

func (s State) receive(from model.Port, m Message) State {
	switch m.Kind {
	case Probe:
		edge := kruskal.KeyOf(s.Weights.At(int(from)), s.UID, m.From)
		if m.Component != s.Component && edge.Before(s.Best) {
			s.Best, s.Exit = edge, from
		}
	case Report:
		if m.Edge.Before(s.Best) {
			s.Best, s.Exit = m.Edge, noPort
		}
		s = s.await(s.Unheard - 1)
	case Choice:
		if m.Edge != s.Best {
			s.Best, s.Exit = m.Edge, noPort
		}
		if s.Send = Choice; m.Edge.None() {
			s.Status = model.Follower
		}
	case Connect:
		s.Tree = s.Tree.With(from)
		// Exactly one edge of a merged component was chosen from both sides.
		if from == s.Exit && s.UID == s.Best.High {
			s.Component, s.Parent, s.Send = s.UID, noPort, Rename
		}
	case Rename:
		s.Component, s.Parent, s.Send = m.Component, from, Rename
	}
	return s
}

// await reports as soon as no child is left to hear from.
func (s State) await(children int) State {
	if s.Unheard = children; children == 0 && s.Parent != noPort {
		s.Send = Report
	}
	return s
}

// tick counts a round, and starts the next stage when one is over.
func (s State) tick() State {
	switch s.Clock++; s.Clock {
	case 1:
		children := s.Tree.Len()
		if s.Parent != noPort {
			children--
		}
		s = s.await(children)
	case s.Size + 1:
		if s.Parent == noPort {
			s.Send = Choice
		}
	case 2*s.Size + 1:
		s.Send = Connect
	case 2*s.Size + 2:
		if s.Exit != noPort {
			s.Tree = s.Tree.With(s.Exit)
		}
		s.Best, s.Exit = key{}, noPort
	case 3*s.Size + 2:
		s.Clock, s.Send = 0, Probe
	}
	return s
}
