package bfselection

import (
	"maps"
	"slices"

	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/model"
)

// stepOneWay, in each tree, answers every search but the parent's at once, and that one when all of the node's own have
// been answered.
func (s State) stepOneWay(in model.Round[Message]) State {
	s.Relay = s.Relay.Sent()
	trees := s.joinOneWay(in)
	hear := func(a flood.Answer) {
		if t, joined := trees[a.Root]; s.Relay.Add(a) && joined && a.To == s.UID {
			t.Unheard, t.Largest = t.Unheard-1, max(t.Largest, a.Largest)
			trees[a.Root] = t
		}
	}
	for from, m := range in.All() {
		for search := range m.Items.All() {
			if t := trees[search.Root]; !t.Fresh || from != t.Up {
				hear(flood.Answer{Root: search.Root, From: s.UID, To: m.From, In: from})
			}
		}
		for answer := range m.Answers.All() {
			hear(answer)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(trees)) {
		switch t := trees[root]; {
		case t.Unheard > 0:
		case root == s.UID:
			s.Status = outcome(s.UID, t.Largest)
		case t.Parent != 0:
			hear(flood.Answer{Root: root, From: s.UID, To: t.Parent, In: t.Up, Child: true, Largest: t.Largest})
			trees[root] = tree{Up: t.Up}
		}
	}
	return s.keeping(trees)
}

// joinOneWay returns the node's trees, with those whose first search has just come. The parent is its least sender.
func (s State) joinOneWay(in model.Round[Message]) map[model.UID]tree {
	trees := map[model.UID]tree{}
	for root, t := range s.Trees.All() {
		t.Fresh = false
		trees[root] = t
	}
	for from, m := range in.All() {
		for search := range m.Items.All() {
			if t, joined := trees[search.Root]; !joined || t.Fresh && m.From < t.Parent {
				t = s.join(from)
				t.Parent = m.From
				trees[search.Root] = t
			}
		}
	}
	return trees
}
