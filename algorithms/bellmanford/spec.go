package bellmanford

import (
	_ "embed" // For the description.
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is Bellman-Ford with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("one-round-short", "Runs for n-2 rounds.", "spanning-tree", define(oneRoundShort{})).
	Broken("first-offer-stays", "Never improves on its first distance, which passes with equal weights.", "shortest-paths",
		define(firstOfferStays{}))

func parent(s State) (model.UID, bool) { return s.Parent, s.Parent != 0 }

// progress is a node's distance, with so many rounds left.
type progress struct {
	Dist model.Distance
	Left int
}

func progressOf(s State) progress { return progress{s.Dist, s.Left} }

// lightestSoFar runs the sequential algorithm for as many rounds as the root has.
func lightestSoFar(w properties.World[progress]) error {
	instance := w.Instance()
	rounds := w.Size() - 1 - w.At(instance.Root).Left
	lightest := slices.Repeat([]model.Distance{model.Infinite}, w.Size())
	lightest[instance.Root] = 0
	for range rounds {
		before := slices.Clone(lightest)
		for _, link := range instance.Network.Links() {
			lightest[link.To] = min(lightest[link.To], before[link.From].Plus(link.Weight))
		}
	}
	for node, want := range lightest {
		if held := w.At(node).Dist; held != want {
			reason := fmt.Sprintf("a node holds %s, but its lightest path of at most %d edges weighs %s", held, rounds, want)
			return w.BlameAt(reason, node)
		}
	}
	return nil
}

func define(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("bellman-ford", algorithm, topology.Graphs,
		properties.SpanningTree(parent),
		properties.ShortestPaths(parent),
		properties.Distances(func(s State) model.Distance { return s.Dist }),
		properties.Termination(),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(f.Links() * (f.Nodes() - 1))
		}).Stating("at most 2E(n-1) messages"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.Exactly(f.Nodes() - 1)
		}).Stating("exactly n-1 rounds"),
	).Offer(
		// True, but its cost is cubic in n, which would slow a run on a large network.
		properties.Invariant("lightest-so-far", properties.Nodes(progressOf, lightestSoFar)).
			Stating("after round r, a node's distance is that of its lightest path of at most r edges"),
	)
}
