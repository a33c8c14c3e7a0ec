package hs

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/election"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

var (
	//go:embed doc.go
	doc string
	//go:embed halting.txt
	haltingDoc string
)

// Spec is HS with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 8)).
	Broken("one-sided-relay", "Relays a returning token only from position i-1, and then both ways.", "leader-elected",
		define(transcription{oneSidedRelay: true}).Default(oriented)).
	Broken("either-reply", "Starts the next phase when one token is back.", "phase-survivors",
		define(transcription{eitherReply: true})).
	Broken("as-transcribed", "Has the slips of both one-sided-relay and either-reply.", "phase-survivors",
		define(transcription{oneSidedRelay: true, eitherReply: true}).Default(oriented))

// oriented pins the ports, since the one-sided relay is written for position i-1 being heard at port 1.
var oriented = spec.Scope{Instances: topology.Selection{Ports: topology.FixedPorts}}

// Halting is HS with a last lap, after which every node knows whether it has won.
var Halting = defineHalting(halting{}).Describe(haltingDoc).Default(spec.Sizes(1, 7)).
	Broken("halts-at-once", "A follower halts before it has passed the report on.", "all-decide",
		defineHalting(haltsAtOnce{}).Default(spec.Scope{Properties: []string{"all-decide"}})).
	Broken("leader-obeys-report", "The leader takes its own report for another's.", "leader-stable",
		defineHalting(leaderObeysReport{}))

func direction(m Message) Direction { return m.Direction }

func status(s State) model.Status { return s.Status }

func phase(s State) int { return s.Phase }

// phaseOf returns the phase of a round: phase l lasts 2^(l+1) rounds.
func phaseOf(round int) int { return election.FloorLog(round+1) - 1 }

func mostMessages(n int) int { return 8 * n * (1 + election.CeilLog(n)) }

func rounds(n int) int { return 2*(1<<election.CeilLog(n)-1) + n }

// theorems lists what holds with or without the last lap, and then more.
func theorems(more ...properties.Property) []properties.Property {
	return append(election.Sync(status, properties.MaxUIDElected(status), election.PhaseSurvivors(phase), election.PhaseBound(phase)),
		more...)
}

func define(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("hs", algorithm, topology.Birings, theorems(
		properties.MessageBound(func(f properties.Facts) properties.Range { return properties.AtMost(mostMessages(f.Nodes())) }).
			Stating("at most 8n(1+⌈lg n⌉) messages"),
		properties.PhaseMessageBound(phaseOf, func(f properties.Facts) int { return 8 * f.Nodes() }).
			Stating("at most 8n messages a phase"),
		properties.RoundBound(func(f properties.Facts) properties.Range { return properties.Exactly(rounds(f.Nodes())) }).
			Stating("exactly 2(2^⌈lg n⌉-1)+n rounds: at most 3n if n is a power of 2, else 5n"),
	)...).Offer(properties.AllDecide(status)).With(spec.MessageKinds(direction, Out, In))
}

func defineHalting(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("hs-halting", algorithm, topology.Birings, theorems(
		properties.AllDecide(status),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(mostMessages(f.Nodes()) + f.Nodes())
		}).Stating("at most 8n(1+⌈lg n⌉)+n messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range { return properties.Exactly(rounds(f.Nodes()) + f.Nodes()) }).
			Stating("exactly 2(2^⌈lg n⌉-1)+2n rounds"),
	)...).With(spec.MessageKinds(direction, Out, In, report))
}
