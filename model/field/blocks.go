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

// BroadcastByPotential is the broadcast of phyelds. A source, whose potential is 0, returns own. Any other node takes the
// value of whichever of itself and its neighbours has the least potential, and of several the least UID. That ignores
// what the link weighs, so unless all weigh the same the value need not be the nearest source's, as that of [Broadcast] is.
func BroadcastByPotential[X comparable, V any](
	c Context[X], exported func(X) (potential model.Distance, value V), potential model.Distance, own V,
) V {
	if potential == 0 {
		return own
	}
	value, from := own, c.UID()
	if !c.Fresh {
		_, value = exported(c.Self)
	}
	for _, j := range c.Neighbours {
		if theirs, offered := exported(j.Export); theirs < potential || theirs == potential && j.UID < from {
			potential, value, from = theirs, offered, j.UID
		}
	}
	return value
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

// Count is the [Collect] that counts a node and those below it. It stops at one more than the number of nodes, so that
// counting a node twice never gives the right total. [Chooser.Count] is its arbitrary value.
func Count[X comparable](c Context[X], exported func(X) (parent model.UID, count int)) int {
	return Collect(c, exported, 1, func(a, b int) int { return min(c.Size()+1, a+b) })
}
