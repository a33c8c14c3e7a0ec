package variablespeeds

import (
	_ "embed" // For the description.
	"math"

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is VariableSpeeds with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).
	Default(spec.Scope{MinSize: 1, MaxSize: 6, Instances: topology.Selection{UIDs: topology.Spare(2)}}).
	Broken("byte-timer", "Keeps the delay in a byte, where 2^8 is zero.", "leader-elected",
		define(byteTimer{}).Default(spec.Scope{Instances: topology.Selection{UIDs: topology.Spare(7)}})).
	Broken("any-token-elects", "Compares a token with the least UID seen, not with its own.", "min-uid-elected",
		define(anyTokenElects{}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("variable-speeds", algorithm, topology.Rings, election.Sync(status,
		properties.MinUIDElected(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(2*f.Nodes() - 1)
		}).Stating("at most 2n-1 messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Nodes() * min(delay(f.MinUID()), math.MaxInt/2/f.Nodes()))
		}).Stating("exactly n·2^min rounds, where min is the smallest UID"),
	)...).Offer(properties.AllDecide(status))
}
