package hsasync

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is asynchronous HS with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 4)).
	Broken("stale-reply", "Does not clear its note of a returned token when a phase begins.", "phase-survivors",
		define(staleReply{})).
	Broken("forgets-reply", "Loses its note of a returned token when it serves another's.", "leader-elected",
		define(forgetsReply{}))

func status(s State) model.Status { return s.Status }

func phase(s State) int { return s.Phase }

func define(algorithm model.Async[State, Message]) spec.Spec {
	return spec.Async("hs-async", algorithm, topology.Birings, election.Async(status,
		properties.MaxUIDElected(status),
		election.PhaseSurvivors(phase),
		election.PhaseBound(phase),
	)...).Offer(election.Liveness(status)...).
		With(spec.MessageKinds(func(m Message) hs.Direction { return m.Direction }, hs.Out, hs.In))
}
