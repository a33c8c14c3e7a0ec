package floodmaxasync

import (
	_ "embed" // For the description.
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is asynchronous FloodMax with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).
	Default(spec.Scope{MinSize: 1, MaxSize: 3, Instances: topology.Selection{Family: topology.Complete}}).
	Broken("no-relay", "Keeps news to itself, which only a complete graph forgives.", "agreement",
		define(noRelay{}).Default(spec.Scope{Instances: topology.Selection{Family: topology.Connected}}))

func allHoldLargest(w properties.World[model.UID]) error {
	largest := slices.Max(w.Instance().UIDs)
	for held := range w.Counts() {
		if held != largest {
			return w.Blame("not every node holds the largest UID", held)
		}
	}
	return nil
}

func define(algorithm model.Async[State, model.UID]) spec.Spec {
	return spec.Async("floodmax-async", algorithm, topology.Digraphs,
		properties.AtEnd("agreement", properties.Nodes(func(s State) model.UID { return s.Max }, allHoldLargest)).
			Stating("when no message is left, every node holds the largest UID"),
	).Offer(properties.Termination())
}
