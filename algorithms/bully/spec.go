package bully

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

var strongly = spec.Scope{Setting: model.Setting{Fairness: model.StrongFairness}}

// Spec is the bully election with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).
	Default(spec.Scope{MinSize: 1, MaxSize: 4, Setting: model.Setting{Faults: model.Faults{Crash: 1}}}).
	Broken("short-timeout", "May give up on an answer that is still on its way.", "unique-leader", define(shortTimeout{})).
	Broken("never-suspects", "A follower never checks on its leader.", "eventually-leader",
		define(neverSuspects{}).Default(strongly))

func status(s State) model.Status {
	return [...]model.Status{following: model.Follower, leading: model.Leader}[s.Role]
}

// standing is a node's UID and whether it leads.
type standing struct {
	UID   model.UID
	Leads bool
}

func standingOf(s State) standing { return standing{s.UID, s.Role == leading} }

func largestAliveLeads(w properties.World[standing]) error {
	var smaller standing
	for node := range w.Counts() {
		if smaller.Leads {
			return w.Blame("a node leads while a larger one is alive", smaller, node)
		}
		smaller = node
	}
	return nil
}

func someoneLeads(w properties.World[model.Status]) error {
	if w.Count(model.Leader) == 0 && w.Count(model.Unknown)+w.Count(model.Follower) > 0 {
		return w.Blame("nobody is leader", model.Unknown, model.Follower)
	}
	return nil
}

func define(algorithm model.Async[State, Message]) spec.Spec {
	return spec.Async("bully", algorithm, topology.Cliques,
		properties.UniqueLeader(status),
		properties.Invariant("largest-alive-leads", properties.Nodes(standingOf, largestAliveLeads)).
			Stating("no node leads while one with a larger UID is alive"),
		properties.LeaderStable(status),
		properties.Sometimes("can-elect", properties.OneLeader(status)).Stating("some run elects a leader"),
	).Offer(
		properties.EventuallyAlways("eventually-leader", properties.Nodes(status, someoneLeads)).
			Stating("every fair run comes to have a leader for good, unless every node crashes"),
		properties.MaxUIDElected(status),
		properties.Termination(),
	).DefaultFor("eventually-leader", strongly).
		With(spec.MessageKinds(func(m Message) Message { return m }, election, alive, coordinator))
}
