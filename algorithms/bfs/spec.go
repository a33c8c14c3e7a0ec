package bfs

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is breadth-first search with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("reparent", "Takes the smallest sender of any later round as its parent.", "spanning-tree", define(reparent{})).
	Broken("root-defers", "The root takes a smaller sender as its parent, which passes if it has the least UID.",
		"spanning-tree", define(rootDefers{}))

func parent(s State) (model.UID, bool) { return s.Parent, s.Parent != 0 }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("bfs", algorithm, topology.Digraphs,
		properties.SpanningTree(parent),
		properties.FewestHops(parent),
		properties.Termination(),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Links())
		}).Stating("exactly 2E messages, where 2E counts directed links"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.RootEccentricity() + 1)
		}).Stating("exactly e+1 rounds, where e is the most hops from the root to a node"),
	)
}
