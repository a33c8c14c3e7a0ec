package properties

import (
	"iter"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// World is one global state, as a view V of each node. Nodes are positions from 0 to Size()-1. Among actors, it
// holds only those of the type that the view takes, in the order of their addresses.
//
// A check that only counts views is the fastest, since its result is reused across states and instances, and it alone
// allows symmetry reduction. Counts leave out crashed nodes, unless their names say otherwise. A traitor counts as
// crashed, and no count has it.
type World[V any] struct{ scene *judge.Scene }

// Size returns the number of nodes, crashed ones included.
func (w World[V]) Size() int { return w.scene.Size() }

func (w World[V]) is(position int, view V) bool {
	if frozen := w.scene.Views[position]; kernel.IsFrozen(frozen) {
		return !w.scene.Crashed(position) && frozen == kernel.FreezeAt(new(view))
	}
	held, present := w.scene.Views[position].(V)
	return present && !w.scene.Crashed(position) && kernel.Value(held) == kernel.Value(view)
}

// Count returns how many nodes have a view.
func (w World[V]) Count(view V) int {
	count := 0
	for position := range w.scene.Views {
		if w.is(position, view) {
			count++
		}
	}
	return count
}

// Counts yields each view that some node has, in ascending order, with how many have it.
func (w World[V]) Counts() iter.Seq2[V, int] { return w.counts(false) }

// CountsWithCrashed is [World.Counts] over all nodes: a crashed one has the view of its last state. A claim about
// inputs, such as validity, needs it, since the input of a node that has crashed may still be decided.
func (w World[V]) CountsWithCrashed() iter.Seq2[V, int] { return w.counts(true) }

func (w World[V]) counts(withCrashed bool) iter.Seq2[V, int] {
	return func(yield func(V, int) bool) {
		for _, tally := range w.scene.Count(withCrashed) {
			if !yield(opened[V](tally.View), tally.Nodes) {
				return
			}
		}
	}
}

// At returns the view of one node. A crashed node keeps its last state.
func (w World[V]) At(position int) V {
	w.scene.Reads |= judge.ReadsPositions
	return opened[V](w.scene.Views[w.scene.Position(position)])
}

// ID returns the address of a node.
func (w World[V]) ID(position int) model.NodeID {
	w.scene.Reads |= judge.ReadsPositions
	return model.NodeID(w.scene.Position(position) + 1)
}

// Crashed reports whether a node has crashed.
func (w World[V]) Crashed(position int) bool {
	w.scene.Reads |= judge.ReadsPositions
	return w.scene.Crashed(w.scene.Position(position))
}

// Traitor reports whether a node is Byzantine. Its view then means nothing.
func (w World[V]) Traitor(position int) bool {
	w.scene.Reads |= judge.ReadsPositions
	return slices.Contains(w.scene.Traitors, w.scene.Position(position))
}

// Instance returns the network, the UIDs and the root. The UIDs, and each slice that the network's methods return, are
// copies for the caller to keep or sort, so on a large network take them outside a loop.
func (w World[V]) Instance() model.Instance {
	own := *w.instance()
	own.Network, own.UIDs = own.Network.Copying(), slices.Clone(own.UIDs)
	return own
}

// instance spares the stock properties, which change nothing, the copies.
func (w World[V]) instance() *model.Instance {
	w.scene.Reads |= judge.ReadsInstance
	return w.scene.Instance
}

// Severed reports whether a link of the network is cut, by a partition or by the environment of a field program.
func (w World[V]) Severed(link int) bool {
	w.scene.Reads |= judge.ReadsInstance
	return slices.Contains(w.scene.Severed, link)
}

// Blame returns a failure that names as at fault the nodes that have one of the given views.
func (w World[V]) Blame(reason string, views ...V) error {
	return &judge.Blame{Reason: reason, AtFault: func(position int) bool {
		return slices.ContainsFunc(views, func(view V) bool { return w.is(position, view) })
	}}
}

// BlameAt returns a failure that names as at fault the nodes at the given positions.
func (w World[V]) BlameAt(reason string, positions ...int) error {
	return &judge.Blame{Reason: reason, AtFault: func(position int) bool {
		return slices.ContainsFunc(positions, func(own int) bool { return own >= 0 && own < w.Size() && w.scene.Position(own) == position })
	}}
}
