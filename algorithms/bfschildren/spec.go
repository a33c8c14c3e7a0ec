package bfschildren

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/algorithms/internal/flood"
	"github.com/recount-checker/recount/algorithms/internal/wave"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is breadth-first search with child pointers, with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 5)).
	Broken("reports-at-once", "Sends done without waiting for its children.", "root-finishes-last", define(reportsAtOnce{})).
	Broken("adopts-searchers", "Takes every later sender for a child.", "child-pointers", define(adoptsSearchers{})).
	Broken("assumes-two-way", "Answers on the port of the search, although on a digraph that leads elsewhere.", "spanning-tree",
		define(assumesTwoWay{}).Default(spec.Scope{
			MinSize: 1, MaxSize: 4, Instances: topology.Selection{Family: topology.StronglyConnected},
			Properties: []string{"spanning-tree"},
		}))

func parent(s State) (model.UID, bool) { return s.Parent, s.Parent != 0 }

func finished(s State) bool { return s.Stage == reported }

func isRoot(s State) bool { return s.Stage != unmarked && s.Parent == 0 }

// family is a node's pointers.
type family struct {
	UID, Parent model.UID
	Children    model.Set[model.UID]
}

func familyOf(s State) family { return family{s.UID, s.Parent, s.Children} }

func pointersMatch(w properties.World[family]) error {
	net := w.Instance().Network
	for node := range w.Size() {
		own, children := w.At(node), model.Set[model.UID]{}
		for _, link := range net.Out(node) {
			other := net.Link(link).To
			if neighbour := w.At(other); neighbour.Parent == own.UID {
				if children = children.With(neighbour.UID); !own.Children.Has(neighbour.UID) {
					return w.BlameAt("a node is not among its parent's children", node, other)
				}
			}
		}
		if own.Children != children {
			return w.BlameAt("a node has a child whose parent it is not", node)
		}
	}
	return nil
}

func mostRounds(f properties.Facts) int {
	if f.Directed() {
		return flood.Rounds(f.RootEccentricity(), f.Diameter())
	}
	return 2*f.RootEccentricity() + 1
}

func define(algorithm model.Sync[State, Message]) spec.Spec {
	return spec.Sync("bfs-children", algorithm, topology.Digraphs,
		properties.SpanningTree(parent),
		properties.FewestHops(parent),
		properties.AtEnd("child-pointers", properties.Nodes(familyOf, pointersMatch)).
			Stating("in the end j is a child of i exactly when i is the parent of j"),
		wave.RootFinishesLast(isRoot, finished).
			Stating("once the root has finished, so has every node, and on a graph nothing more is sent"),
		properties.NoDeadlock(finished),
		properties.Termination(),
		properties.MessageBound(func(f properties.Facts) properties.Range {
			if f.Directed() {
				return properties.AtMost(f.Links() * mostRounds(f))
			}
			return properties.Exactly(f.Links())
		}).Stating("exactly 2E messages; on a digraph, at most (e+1)(D+1)+1 on each link"),
		properties.RoundBound(func(f properties.Facts) properties.Range {
			return properties.AtMost(mostRounds(f))
		}).Stating("at most 2e+1 rounds, where e is the most hops from the root to a node; on a digraph, (e+1)(D+1)+1"),
	).With(spec.MessageKinds(func(m Message) kind { return m.Kind }, search, done))
}
