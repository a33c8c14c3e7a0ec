package lcrasync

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

// Spec is asynchronous LCR with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("forward-all", "Passes on smaller UIDs too.", "max-uid-elected", define(forwardAll{})).
	Broken("leader-forwards", "Passes on its own UID too.", "termination", define(leaderForwards{})).
	Broken("lossy-links", "Runs unchanged on links that may lose a message.", "leader-elected",
		define(Algorithm{}).Default(spec.Scope{Setting: model.Setting{Faults: model.Faults{Loss: 1}}}))

func status(s State) model.Status { return s.Status }

func define(algorithm model.Async[State, model.UID]) spec.Spec {
	return spec.Async("lcr-async", algorithm, topology.Rings, election.Async(status, properties.MaxUIDElected(status))...).
		Offer(election.Liveness(status)...)
}
