package echo

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/wave"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is the echo algorithm with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 4)).
	Broken("counts-echoes-only", "Waits for an echo even where two explorers crossed.", "no-deadlock",
		define(countsEchoesOnly{})).
	Broken("explores-parent", "Explores its parent too, which takes that for an echo.", "root-finishes-last",
		define(exploresParent{}))

func parent(s State) (model.Port, bool) { return s.Parent, s.Parent != noPort }

func finished(s State) bool { return s.Unheard <= 0 }

func isRoot(s State) bool { return s.Root }

func define(algorithm model.Async[State, Message]) spec.Spec {
	return spec.Async("echo", algorithm, topology.Graphs,
		properties.SpanningTree(parent),
		wave.RootFinishesLast(isRoot, finished),
		properties.NoDeadlock(finished),
	).Offer(properties.Termination(), properties.FewestHops(parent)).
		With(spec.MessageKinds(func(m Message) Message { return m }, explorer, echo))
}
