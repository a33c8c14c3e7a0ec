package raftelection

import (
	_ "embed" // For the description.
	"fmt"

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is Raft's election with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 3)).
	Broken("forgets-vote", "Does not keep its vote across a restart.", "one-leader-per-term",
		define(forgetsVote{}).Default(spec.Scope{Setting: model.Setting{Faults: model.Faults{Restart: 1}}})).
	Broken("stale-votes", "Counts a vote from an earlier term.", "one-leader-per-term", define(staleVotes{}))

func status(s State) model.Status {
	return [...]model.Status{follower: model.Follower, candidate: model.Unknown, leader: model.Leader}[s.Role]
}

func leads(s State) bool { return s.Role == leader }

// termLed returns the term of a leader, and otherwise 0.
func termLed(s State) int {
	if leads(s) {
		return s.Term
	}
	return 0
}

func oneLeaderPerTerm(w properties.World[int]) error {
	for term, leaders := range w.Counts() {
		if term > 0 && leaders > 1 {
			return w.Blame(fmt.Sprintf("term %d has more than one leader", term), term)
		}
	}
	return nil
}

func define(algorithm model.Async[State, Message]) spec.Spec {
	return spec.WithParams(func(p *spec.Params) spec.Spec {
		terms := p.Int("terms", 2, 1, 1000, "the last term that the model includes")
		return spec.Async("raft-election", algorithm, topology.Cliques,
			properties.Invariant("one-leader-per-term", properties.Nodes(termLed, oneLeaderPerTerm)).
				Stating("no two nodes lead in the same term"),
			properties.Sometimes("can-elect", properties.Some(leads)).Stating("some run elects a leader"),
		).Offer(properties.UniqueLeader(status)).Offer(election.Liveness(status)...).With(
			spec.Bound(fmt.Sprintf("terms up to %d", terms), func(s State) bool { return s.Term <= terms }),
			spec.Symmetric(),
			spec.MessageKinds(func(m Message) kind { return m.Kind }, requestVote, vote, heartbeat),
		)
	})
}
