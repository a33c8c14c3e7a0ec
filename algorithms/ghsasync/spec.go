package ghsasync

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is asynchronous GHS with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 4)).
	Broken("answers-early", "Answers a test from a higher level at once.", "leader-elected", define(answersEarly{})).
	Broken("drops-early", "Drops a message that it should put off.", "leader-elected", define(dropsEarly{}))

func status(s State) model.Status { return s.Status }

func branches(s State) model.Set[model.Port] { return s.Branches }

// idle is true of a node that has merged, unless it is alone, and that has neither a search nor a message to see to.
func idle(s State) bool {
	return (s.Level > 0 || s.Status == model.Leader) && !s.Finding && s.Deferred.Len() == 0
}

func define(algorithm model.Async[State, Message]) spec.Spec {
	return spec.Async("ghs-async", algorithm, topology.Graphs, election.Async(status,
		properties.MinimumSpanningTree(branches),
		kruskal.SafeEdges(branches, 1),
		properties.NoDeadlock(idle),
	)...).Offer(election.Liveness(status)...).
		With(spec.MessageKinds(func(m Message) kind { return m.Kind }, connect, initiate, test, accept, reject, report, changeRoot))
}
