package bfs

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Parent model.UID // Zero at the root, and until the node is marked.
	Marked bool
	Fresh  bool // It was marked in the last round, and is yet to search.
}

// Algorithm is SynchBFS.
type Algorithm struct{}

// Knows declares that a node knows its UID and whether it is the root.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsRoot }

// Start marks the root.
func (Algorithm) Start(n model.Node) State {
	return State{UID: n.UID(), Marked: n.IsRoot(), Fresh: n.IsRoot()}
}

// Send searches once, on every port: on a directed network a node cannot tell which leads to its parent.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.UID, s.Fresh }

// Step joins the tree at the first search.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	s.Fresh = false
	if sender := smallest(in); !s.Marked && sender != 0 {
		s.Parent, s.Marked, s.Fresh = sender, true, true
	}
	return s
}

// smallest returns the smallest sender of a round, or zero if there is none.
func smallest(in model.Round[model.UID]) (least model.UID) {
	for _, sender := range in.All() {
		if least == 0 || sender < least {
			least = sender
		}
	}
	return least
}
