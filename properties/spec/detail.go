package spec

import (
	"fmt"
	"reflect"

	"github.com/recount-checker/recount/model/kernel"
)

// Detail is an optional fact about an algorithm, for [Spec.With].
type Detail struct {
	state, message reflect.Type
	apply          func(*Plan)
	// settle, if set, has the last word on the plan, given the properties that were selected by name.
	settle func(p *Plan, selected []string) error
}

// Bound keeps a model finite: a global state in which some node is not within the bound is left out. The name, such
// as "terms up to 2", becomes part of every verdict's scope. Liveness is never claimed once a bound has cut a run.
func Bound[S comparable](name string, within func(S) bool) Detail {
	bound := kernel.Bound{Name: name, Within: kernel.Watched("the bound", func(state kernel.Value) bool { return within(state.(S)) })}
	return Detail{state: reflect.TypeFor[S](), apply: func(p *Plan) { p.Bounds = append(p.Bounds, bound) }}
}

// Symmetric declares that nodes that start alike are interchangeable, once each [model.NodeID] in states and messages
// is renamed to match. That allows symmetry reduction, which checks the declaration as it goes.
func Symmetric() Detail { return Detail{apply: func(p *Plan) { p.Symmetric = true }} }

// NeedsNodes declares the smallest network that the algorithm is meant for. Checks leave out smaller sizes.
func NeedsNodes(least int) Detail { return Detail{apply: func(p *Plan) { p.smallest = least }} }

// MessageKinds lists the kinds of message, so that a check can report those that were never sent.
func MessageKinds[M, K comparable](kindOf func(M) K, kinds ...K) Detail {
	return Detail{message: reflect.TypeFor[M](), apply: func(p *Plan) {
		p.KindOf = kernel.Watched("the function of MessageKinds", func(m kernel.Value) string { return fmt.Sprint(kindOf(m.(M))) })
		for _, kind := range kinds {
			p.MessageKinds = append(p.MessageKinds, fmt.Sprint(kind))
		}
	}}
}

// MoveNames lists a machine's moves, so that a check can report those that were never enabled.
func MoveNames(names ...string) Detail {
	return Detail{apply: func(p *Plan) { p.MoveNames = append(p.MoveNames, names...) }}
}

// Mark is how reports and pictures show a node.
type Mark struct {
	Leader bool
	// Group names the node's cluster or process, and is empty if it has none.
	Group string
	_     struct{}
}

// Marks says how to show each node. Without it, the stock election properties tell who leads.
func Marks[S comparable](mark func(S) Mark) Detail {
	return Detail{state: reflect.TypeFor[S](), apply: func(p *Plan) {
		p.Mark = kernel.Watched("the function of Marks", func(state kernel.Value) Mark { return mark(state.(S)) })
	}}
}
