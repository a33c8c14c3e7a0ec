package franklin

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is Franklin's election with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 8)).
	Broken("no-queue", "Drops an arrival if a value from that side is waiting.", "leader-elected", define(noQueue{})).
	Broken("assumes-orientation", "Tells the sides apart by the sender's port, as if all nodes numbered theirs alike.",
		"leader-elected", define(assumesOrientation{}))

func status(s State) model.Status { return s.Status }

func phases(f properties.Facts) int { return election.FloorLog(f.Nodes()) + 1 }

func define[M comparable](algorithm model.Sync[State, M]) spec.Spec {
	return spec.Sync("franklin", algorithm, topology.Birings, election.Sync(status,
		properties.MaxUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(2 * f.Nodes() * phases(f))
		}).Stating("at most 2n(⌊lg n⌋+1) messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(f.Nodes() * phases(f))
		}).Stating("at most n(⌊lg n⌋+1) rounds"),
	)...)
}
