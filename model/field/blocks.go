package field

import "github.com/recount-checker/recount/model"

// Gradient returns the node's estimate of its distance to the nearest source, given where an export keeps that
// estimate. A distance beyond the limit is [model.Infinite], which keeps the count finite when there is no source.
//
// The parent is the neighbour on the way to the source, of several the one with the least UID. It is zero at a source
// and at an infinite distance.
func Gradient[X comparable](
	c Context[X], exported func(X) model.Distance, source bool, limit model.Distance,
) (distance model.Distance, parent model.UID) {
	if source {
		return 0, 0
	}
	distance = model.Infinite
	for _, j := range c.Neighbours {
		if through := exported(j.Export).Plus(j.Weight); through < distance && through <= limit {
			distance, parent = through, j.UID
		}
	}
	return distance, parent
}

// Broadcast carries a source's value down a [Gradient]: it returns what the parent exports, or own if there is no
// parent.
func Broadcast[X comparable, V any](c Context[X], exported func(X) V, parent model.UID, own V) V {
	for _, j := range c.Neighbours {
		if j.UID == parent {
			return exported(j.Export)
		}
	}
	return own
}

// Collect gathers values up a [Gradient]: it combines own with what each child exports, in order of UID. A child is a
// neighbour that exports this node as its parent. Combine must have finitely many results, since parents may for a
// while form a loop.
func Collect[X comparable, V any](c Context[X], exported func(X) (parent model.UID, value V), own V, combine func(V, V) V) V {
	for _, j := range c.Neighbours {
		if parent, value := exported(j.Export); parent == c.UID() {
			own = combine(own, value)
		}
	}
	return own
}

// Count is the [Collect] that counts a node and those below it, up to the number of nodes.
func Count[X comparable](c Context[X], exported func(X) (parent model.UID, count int)) int {
	return Collect(c, exported, 1, func(a, b int) int { return min(c.Size(), a+b) })
}
