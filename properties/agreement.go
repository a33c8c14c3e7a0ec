package properties

// ballot is a node's decision, if it has made one.
type ballot[V comparable] struct {
	Decided bool
	Value   V
}

// Agreement claims that no two nodes ever hold different decisions. Decision returns a node's decision, and whether it
// has made one. A crashed node does not count.
func Agreement[S, V comparable](decision func(S) (V, bool)) Property {
	view := func(s S) ballot[V] {
		if value, decided := decision(s); decided {
			return ballot[V]{true, value}
		}
		return ballot[V]{}
	}
	return Invariant("agreement", Nodes(view, func(w World[ballot[V]]) error {
		var decisions []ballot[V]
		for b := range w.Counts() {
			if b.Decided {
				decisions = append(decisions, b)
			}
		}
		if len(decisions) > 1 {
			return w.Blame("nodes have decided differently", decisions...)
		}
		return nil
	})).Stating("no two nodes decide differently")
}
