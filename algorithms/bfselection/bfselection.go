package bfselection

import (
	"maps"
	"slices"

	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/model"
)

// entry is a search or a "done" in one node's tree.
type entry struct {
	Root    model.UID
	Largest model.UID // For a "done", the largest UID in the sender's subtree. Zero for a search.
}

// Message is all the items for one port in one round.
type Message struct {
	From  model.UID
	Items model.Seq[entry]
	// Answers take the place of every "done" on a digraph.
	Answers model.Seq[flood.Answer] `recount:"omitzero"`
}

// tree is a node's part in one search.
type tree struct {
	Up      model.Port // The port at which the parent is heard, or -1 at the root.
	Fresh   bool       // The node joined in the last round, and is yet to search.
	Unheard int        // The outgoing links that have had no answer yet.
	Largest model.UID  // In the subtree, so far.
	Parent  model.UID  `recount:"omitzero"` // On a digraph, until the node has reported.
}

// State is one node's state.
type State struct {
	UID    model.UID
	Degree int
	Trees  model.Map[model.UID, tree] // By root, from when the node joins until it has reported.
	Status model.Status
	// On a digraph a search may come after the node has reported, so it keeps its trees.
	Directed bool        `recount:"omitzero"`
	Relay    flood.Relay `recount:"omitzero"`
}

// Algorithm is election by breadth-first searches.
type Algorithm struct{}

// Knows declares that a node knows its UID, and whether links run one way.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsDirected }

// Start roots the node's own tree.
func (Algorithm) Start(n model.Node) State {
	s := State{UID: n.UID(), Degree: n.OutPorts(), Directed: n.Directed()}
	s.Trees = s.Trees.With(s.UID, s.join(-1))
	return s
}

// Send reports to the parent in each complete subtree, and searches everyone else in each new tree.
func (Algorithm) Send(s State, out model.Port) (Message, bool) {
	m := Message{From: s.UID, Answers: s.Relay.Fresh}
	for root, t := range s.Trees.All() {
		switch {
		case !s.Directed && out == t.Up && t.Unheard == 0:
			m.Items = m.Items.Append(entry{root, t.Largest})
		case t.Fresh && (s.Directed || out != t.Up):
			m.Items = m.Items.Append(entry{Root: root})
		}
	}
	return m, m.Items.Len()+m.Answers.Len() > 0
}

// Step advances every tree, and decides when the node's own is complete.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	if s.Directed {
		return s.stepOneWay(in)
	}
	trees := map[model.UID]tree{}
	for root, t := range s.Trees.All() {
		if t.Fresh = false; t.Unheard > 0 || root == s.UID {
			trees[root] = t
		}
	}
	for from, m := range in.All() {
		for item := range m.Items.All() {
			t, joined := trees[item.Root]
			if !joined {
				t = s.join(from)
			} else if parent, _ := in.From(t.Up); t.Fresh && m.From < parent.From {
				t.Up = from
			}
			t.Unheard, t.Largest = t.Unheard-1, max(t.Largest, item.Largest)
			trees[item.Root] = t
		}
	}
	if own, running := trees[s.UID]; running && own.Unheard == 0 {
		s.Status = outcome(s.UID, own.Largest)
		delete(trees, s.UID)
	}
	return s.keeping(trees)
}

func (s State) keeping(trees map[model.UID]tree) State {
	s.Trees = model.Map[model.UID, tree]{}
	for _, root := range slices.Sorted(maps.Keys(trees)) {
		s.Trees = s.Trees.With(root, trees[root])
	}
	return s
}

func (s State) join(up model.Port) tree {
	return tree{Up: up, Fresh: true, Unheard: s.Degree, Largest: s.UID}
}

func outcome(uid, largest model.UID) model.Status {
	if largest == uid {
		return model.Leader
	}
	return model.Follower
}
