package optfloodmax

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

// Spec is OptFloodMax with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("stops-when-quiet", "Decides in the first round that brings no news.", "unique-leader", define(stopsWhenQuiet{}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("opt-floodmax", algorithm, topology.Digraphs, election.Sync(status,
		properties.MaxUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(f.Links() * f.Diameter())
		}).Stating("at most 2E·D messages, where 2E counts directed links"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Diameter())
		}).Stating("exactly D rounds"),
	)...)
}
