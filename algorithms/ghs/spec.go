package ghs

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

type lockStep = model.Sync[State, Message]

// Spec is synchronous GHS with its theorems and broken variants.
var Spec = define(func(a Algorithm) lockStep { return a }).Describe(doc).Default(spec.Sizes(1, 5)).
	Broken("every-exit-connects", "Each node connects its own least edge, not only the component's.", "safe-edges",
		define(func(a Algorithm) lockStep { return everyExitConnects{a} })).
	Broken("ignores-weights", "Ranks edges by UIDs alone, which passes with equal weights.", "safe-edges",
		define(func(a Algorithm) lockStep { return ignoresWeights{a} })).
	Broken("ignores-ties", "Of a node's equally light edges takes the one at the first port, which passes with distinct weights.",
		"safe-edges", define(func(a Algorithm) lockStep { return ignoresTies{a} }))

func status(s State) model.Status { return s.Status }

func branches(s State) model.Set[model.Port] { return s.Tree }

func levels(f properties.Facts) int { return election.FloorLog(f.Nodes()) + 1 }

func define(vary func(Algorithm) lockStep) spec.Spec {
	return spec.WithParams(func(p *spec.Params) spec.Spec {
		algorithm := Algorithm{Maximum: p.OneOf("tree", []string{"min", "max"}, "the spanning tree to build") == "max"}
		tree := properties.MinimumSpanningTree(branches)
		if algorithm.Maximum {
			// It is the minimum by key, and one name lets a command line select it under either parameter.
			tree = properties.MaximumSpanningTree(branches).Named("minimum-spanning-tree")
		}
		return spec.Sync("ghs", vary(algorithm), topology.Graphs, election.Sync(status,
			tree,
			kruskal.SafeEdges(branches, algorithm.sign()),
			properties.AllDecide(status),
			properties.MessageBound(func(f properties.Facts) properties.Range {
				return properties.AtMost((f.Links() + 4*f.Nodes()) * levels(f))
			}).Stating("at most (2E+4n)(⌊lg n⌋+1) messages"),
			properties.RoundBound(func(f properties.Facts) properties.Range {
				return properties.AtMost((3*f.Nodes() + 2) * levels(f))
			}).Stating("at most (3n+2)(⌊lg n⌋+1) rounds"),
		)...).Offer(properties.MaxUIDElected(status)).
			With(spec.MessageKinds(func(m Message) Kind { return m.Kind }, Probe, Report, Choice, Connect, Rename))
	})
}
