package timeslice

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

// Spec is TimeSlice with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).
	Default(spec.Scope{MinSize: 1, MaxSize: 6, Instances: topology.Selection{UIDs: topology.Spare(2)}}).
	Broken("phase-never-advances", "Stays in phase 1, which passes whenever UID 1 is present.", "leader-elected",
		define(phaseNeverAdvances{})).
	Broken("one-round-phases", "A phase is too short for the token to go round.", "unique-leader",
		define(oneRoundPhases{}).Default(spec.Scope{Instances: topology.Selection{UIDs: topology.AllOrders()}}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("timeslice", algorithm, topology.Rings, election.Sync(status,
		properties.MinUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Nodes())
		}).Stating("exactly n messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(rounds(f.MinUID(), f.Nodes()))
		}).Stating("exactly n·min rounds, where min is the smallest UID"),
	)...)
}
