package bfschildren

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/model"
)

// kind says what a message is.
type kind uint8

const (
	search kind = iota
	done
)

// String returns the kind in lower case.
func (k kind) String() string { return enum.Name(k, "search", "done") }

// Message carries its sender's UID.
type Message struct {
	Kind kind
	From model.UID
	// Answers ride on a message of either kind on a digraph, where Done says nothing more.
	Answers model.Seq[flood.Answer] `recount:"omitzero"`
}

// stage is how far a node has come.
type stage uint8

const (
	unmarked  stage = iota
	waiting         // For some neighbour's message.
	reporting       // It sends "done" in the next round.
	reported
)

// String returns the stage in lower case.
func (s stage) String() string { return enum.Name(s, "unmarked", "waiting", "reporting", "finished") }

// State is one node's state.
type State struct {
	UID      model.UID
	Stage    stage
	Fresh    bool       // It was marked in the last round, and is yet to search.
	Parent   model.UID  // Zero at the root, and until the node is marked.
	Up       model.Port // The port at which the parent is heard, or -1.
	Unheard  int        // The outgoing links that have had no answer yet.
	Children model.Set[model.UID]
	Directed bool        `recount:"omitzero"`
	Relay    flood.Relay `recount:"omitzero"`
}

// Algorithm is breadth-first search with a convergecast.
type Algorithm struct{}

// Knows declares that a node knows its UID, whether it is the root, and whether links run one way.
func (Algorithm) Knows() model.Knowledge {
	return model.KnowsUID | model.KnowsRoot | model.KnowsDirected
}

// Start marks the root.
func (Algorithm) Start(n model.Node) State {
	s := State{UID: n.UID(), Up: -1, Unheard: n.OutPorts(), Directed: n.Directed()}
	if n.IsRoot() {
		s.Stage, s.Fresh = waiting, true
	}
	return s
}

// Send reports to the parent, and searches everyone else.
func (Algorithm) Send(s State, out model.Port) (Message, bool) {
	if s.Directed {
		return s.sendOneWay()
	}
	if out == s.Up {
		return Message{Kind: done, From: s.UID}, s.Stage == reporting
	}
	return Message{Kind: search, From: s.UID}, s.Fresh
}

// Step joins the tree at the first search, and counts the neighbours heard from.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	s.Fresh = false
	if s.Directed {
		return s.stepOneWay(in)
	}
	for from, m := range in.All() {
		s.Unheard--
		if m.Kind == done {
			s.Children = s.Children.With(m.From)
		} else {
			s.searched(from, m.From)
		}
	}
	switch {
	case s.Stage == waiting && s.Unheard == 0 && s.Parent != 0:
		s.Stage = reporting
	case s.Stage != unmarked && s.Unheard == 0:
		s.Stage = reported
	}
	return s
}

// searched takes the least sender of the first round with a search for the parent.
func (s *State) searched(from model.Port, by model.UID) {
	if s.Stage == unmarked || s.Fresh && by < s.Parent {
		s.Stage, s.Fresh, s.Parent, s.Up = waiting, true, by, from
	}
}
