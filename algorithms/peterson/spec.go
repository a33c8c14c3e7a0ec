package peterson

import (
	_ "embed" // For the description.
	"slices"

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is Peterson's election with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 8)).
	Broken("keeps-own-tid", "A survivor does not adopt the identifier that it survived for.", "maximum-survives",
		define(keepsOwnTID{})).
	Broken("looks-back-only", "Compares the nearer identifier with the farther, but not with its own.", "message-bound",
		define(looksBackOnly{}))

func status(s State) model.Status { return s.Status }

// winningTID returns a leader's temporary identifier, and otherwise 0.
func winningTID(s State) model.UID {
	if s.Status == model.Leader {
		return s.TID
	}
	return 0
}

func maximumSurvives(w properties.World[model.UID]) error {
	for tid := range w.Counts() {
		if tid != 0 && tid != slices.Max(w.Instance().UIDs) {
			return w.Blame("the leader's temporary identifier is not the largest UID", tid)
		}
	}
	return nil
}

func define(algorithm model.Sync[State, model.UID]) spec.Spec {
	return spec.Sync("peterson", algorithm, topology.Rings, election.Sync(status,
		properties.Invariant("maximum-survives", properties.Nodes(winningTID, maximumSurvives)).
			Stating("the leader's temporary identifier is the largest UID"),
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(f.Nodes() * (2*election.FloorLog(f.Nodes()) + 1))
		}).Stating("at most 2n⌊lg n⌋+n messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(3*f.Nodes() - 2)
		}).Stating("at most 3n-2 rounds"),
	)...).Offer(properties.MaxUIDElected(status))
}
