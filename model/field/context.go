package field

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Node is what a node knows besides exports.
type Node struct {
	site    *kernel.FieldSite
	sensors kernel.Sensors
	degree  int
	room    *room
}

func nodeAt(site *kernel.FieldSite) Node { return Node{site: site, degree: len(site.Links)} }

// UID returns the node's UID. No two nodes share one.
func (n Node) UID() model.UID { return n.site.UID }

// Rank returns the place of the node's UID among all, from 1. It serves to single out a source or an origin.
func (n Node) Rank() int { return n.site.Rank }

// Size returns the number of nodes.
func (n Node) Size() int { return len(n.site.Network.UIDs) }

// Degree returns the number of neighbours that the node has now.
func (n Node) Degree() int { return n.degree }

// Senses reports whether a sensor is on. None is, outside a firing.
func (n Node) Senses(sensor string) bool { return kernel.SensorsOn(n.sensors).Has(sensor) }

// Horizon returns n-1 times the largest weight. No shortest path is longer, so a [Gradient] with this limit loses
// nothing.
func (n Node) Horizon() model.Distance {
	return model.Distance(n.Size()-1) * min(n.site.Network.Heaviest, (model.Infinite-1)/model.Distance(n.Size()))
}

// Context is all that a node reads when it fires: its own last export and its neighbours'. That is the share of the
// field calculus; for nbr inside rep, see [RepNbr]. It is valid only during that firing.
type Context[X comparable] struct {
	Node
	// Self is the zero X if Fresh.
	Self X
	// Fresh says that the node skipped this part of the program when it last fired. See [Among].
	Fresh bool
	// Neighbours ascend by UID. On a directed network they are the nodes with a link to this one.
	Neighbours []Neighbour[X]
	_          struct{}
}

// Neighbour is an adjacent node, with its last export and the weight of the link from it.
type Neighbour[X comparable] struct {
	_      struct{}
	UID    model.UID
	Weight model.Distance
	Export X
}

// Part narrows a context to one part of the export, so that one program can run another.
func Part[X, P comparable](c Context[X], part func(X) P) Context[P] {
	narrow := emptyLike[P](&c)
	if !c.Fresh {
		narrow.Self = part(c.Self)
	}
	for i := range c.Neighbours {
		j := &c.Neighbours[i]
		narrow.Neighbours[i] = Neighbour[P]{UID: j.UID, Weight: j.Weight, Export: part(j.Export)}
	}
	return narrow
}

// emptyLike returns a context with the same node and as many neighbours, all of which the caller must set.
func emptyLike[P, X comparable](c *Context[X]) Context[P] {
	return Context[P]{Node: c.Node, Fresh: c.Fresh, Neighbours: neighboursIn[P](c.room, len(c.Neighbours))[:len(c.Neighbours)]}
}

// Among narrows a context to a part of the program that a node may skip. A node that skipped it, for which part
// returns false, has forgotten its state there and is invisible to its neighbours there.
func Among[X, P comparable](c Context[X], part func(X) (P, bool)) Context[P] {
	narrow := Context[P]{Node: c.Node, Fresh: true, Neighbours: neighboursIn[P](c.room, len(c.Neighbours))}
	if self, ran := part(c.Self); ran && !c.Fresh {
		narrow.Self, narrow.Fresh = self, false
	}
	for _, j := range c.Neighbours {
		if export, ran := part(j.Export); ran {
			narrow.Neighbours = append(narrow.Neighbours, Neighbour[P]{UID: j.UID, Weight: j.Weight, Export: export})
		}
	}
	return narrow
}

// Metric says how long a link is.
type Metric uint8

// The metrics.
const (
	Weights Metric = iota // Its weight.
	Hops                  // [model.Unit], whatever its weight.
)

// In returns the context with its links measured by a metric.
func (c Context[X]) In(metric Metric) Context[X] {
	if metric == Hops {
		c.Neighbours = append(neighboursIn[X](c.room, len(c.Neighbours)), c.Neighbours...)
		for i := range c.Neighbours {
			c.Neighbours[i].Weight = model.Unit
		}
	}
	return c
}
