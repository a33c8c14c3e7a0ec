package dijkstraring

import (
	"strconv"

	"github.com/recount-checker/recount/model/field"
)

// State is one node's export.
type State struct {
	// Root is true of the one node that counts, and never changes.
	Root  bool
	Value int
}

// String returns the value.
func (s State) String() string { return strconv.Itoa(s.Value) }

// rule returns a node's value after it fires, on a ring with k states.
type rule func(own, before State, k int) int

func privileged(own, before State) bool { return own.Root == (own.Value == before.Value) }

func dijkstra(own, before State, k int) int {
	switch {
	case !privileged(own, before):
		return own.Value
	case own.Root:
		return (own.Value + 1) % k
	default:
		return before.Value
	}
}

type program struct {
	// states gives K for a ring of n nodes.
	states func(n int) int
	move   rule
}

func (program) Clean(n field.Node) State { return State{Root: n.Rank() == 1} }

func (p program) Arbitrary(n field.Node, choose field.Chooser) State {
	return State{Root: n.Rank() == 1, Value: choose.Int(0, p.states(n.Size())-1)}
}

func (p program) Fire(c field.Context[State]) State {
	for _, before := range c.Neighbours { // There is one, unless the environment has cut the ring.
		c.Self.Value = p.move(c.Self, before.Export, p.states(c.Size()))
	}
	return c.Self
}
