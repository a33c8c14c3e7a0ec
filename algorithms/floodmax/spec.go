package floodmax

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

// Spec is FloodMax with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("one-round-short", "Floods for D-1 rounds.", "unique-leader", define(oneRoundShort{}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("floodmax", algorithm, topology.Digraphs, election.Sync(status,
		properties.MaxUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Links() * f.Diameter())
		}).Stating("exactly 2E·D messages, where 2E counts directed links"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Diameter())
		}).Stating("exactly D rounds"),
	)...)
}
