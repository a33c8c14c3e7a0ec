package lcrhalting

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

// Spec is LCR with halting, with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 9)).
	Broken("leader-obeys-report", "The leader takes its own report for another's.", "leader-stable",
		define(leaderObeysReport{})).
	Broken("relays-only", "Passes on the report without acting on it.", "all-decide", define(relaysOnly{}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("lcr-halting", algorithm, topology.Rings, election.Sync(status,
		properties.MaxUIDElected(status),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			n := f.Nodes()
			return properties.Between(3*n-1, n*(n+3)/2)
		}).Stating("from 3n-1 to n(n+3)/2 messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(2 * f.Nodes())
		}).Stating("exactly 2n rounds"),
	)...).With(spec.MessageKinds(func(m Message) kind { return m.Kind }, token, report))
}
