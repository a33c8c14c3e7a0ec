package properties

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// MutualExclusion claims that no two nodes are ever in the critical section at once. A crashed node does not count.
func MutualExclusion[S any](critical func(S) bool) Property {
	alone := Nodes(critical, atMostOne("more than one node is in the critical section")).madeBy("AtMostOne", critical)
	return Invariant("mutual-exclusion", alone).Stating("no two nodes are in the critical section at once")
}

// Validity claims that every decision is the input of some node, which may have crashed since. Decision returns a
// node's decision, and whether it holds one. If nobody ever decides, the check is vacuous.
func Validity[S any, V ~int](decision func(S) (V, bool)) Property {
	view := optionally(decision)
	valid := Nodes(view, func(w World[optional[V]]) error {
		inputs := opened[[]int](w.scene.Watched)
		for d := range w.CountsWithCrashed() {
			if d.Present && !slices.Contains(inputs, int(d.Value)) {
				return w.Blame(fmt.Sprintf("a node has decided %v, but the inputs were %v", d.Value, inputs), d)
			}
		}
		return nil
	}).madeBy("Validity")
	valid.erased.Monitor = watching(func(*kernel.Observed) bool { return false }, func(inputs *[]int, start *kernel.Observed) {
		*inputs = slices.Compact(slices.Sorted(slices.Values(start.Inputs())))
	})
	valid.erased.Monitor.Anonymous = true
	valid.erased.Needs = func(signature kernel.Signature) error {
		if !signature.Knows.Has(model.KnowsInput) {
			return kernel.ErrNoInput
		}
		return nil
	}
	return Invariant("validity", valid).Given(Nodes(view, func(w World[optional[V]]) error {
		for d := range w.CountsWithCrashed() {
			if d.Present {
				return nil
			}
		}
		return errors.New("nobody has decided")
	})).Stating("every decision is some node's input")
}
