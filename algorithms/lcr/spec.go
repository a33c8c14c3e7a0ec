package lcr

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is LCR with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 9)).
	Broken("forward-all", "Passes on smaller UIDs too.", "unique-leader", define(forwardAll{})).
	Broken("never-clears", "Repeats its last message when it has no new one.", "termination", define(neverClears{}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("lcr", algorithm, topology.Rings,
		properties.UniqueLeader(status),
		properties.LeaderElected(status),
		properties.MaxUIDElected(status),
		properties.LeaderStable(status),
		properties.Termination(),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			n := f.Nodes()
			return properties.Between(2*n-1, n*(n+1)/2)
		}).Stating("from 2n-1 to n(n+1)/2 messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Nodes())
		}).Stating("exactly n rounds"),
	).Offer(properties.AllDecide(status))
}
