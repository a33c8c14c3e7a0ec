package bfselection

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is election by breadth-first searches, with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 5)).
	Broken("reports-own-uid", "Reports its own UID, not the largest in its subtree.", "unique-leader",
		define(reportsOwnUID{})).
	Broken("halts-on-deciding", "Stops serving the other trees once its own is complete.", "leader-elected",
		define(haltsOnDeciding{}))

func status(s State) model.Status { return s.Status }

func mostRounds(f properties.Facts) int {
	if f.Directed() {
		return flood.Rounds(f.Diameter(), f.Diameter())
	}
	return 2*f.Diameter() + 1
}

func define(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("bfs-election", algorithm, topology.Digraphs, election.Sync(status,
		properties.MaxUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(f.Links() * mostRounds(f))
		}).Stating("at most 2E(2D+1) messages; on a digraph, (D+1)²+1 on each link"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(mostRounds(f))
		}).Stating("at most 2D+1 rounds; on a digraph, (D+1)²+1"),
	)...)
}
