package properties

// optional is the view of something that a node may not have yet, such as a decision or a parent.
type optional[V comparable] struct {
	Present bool
	Value   V
}

func optionally[S, V comparable](get func(S) (V, bool)) func(S) optional[V] {
	return func(s S) optional[V] {
		if value, present := get(s); present {
			return optional[V]{true, value}
		}
		return optional[V]{}
	}
}

// Agreement claims that no two nodes ever hold different decisions. Decision returns a node's decision, and whether it
// has made one. A crashed node does not count.
func Agreement[S, V comparable](decision func(S) (V, bool)) Property {
	return Invariant("agreement", Nodes(optionally(decision), func(w World[optional[V]]) error {
		var decisions []optional[V]
		for view := range w.Counts() {
			if view.Present {
				decisions = append(decisions, view)
			}
		}
		if len(decisions) > 1 {
			return w.Blame("nodes have decided differently", decisions...)
		}
		return nil
	})).Stating("no two nodes decide differently")
}
