package properties

import (
	"errors"
	"slices"
	"sync"

	"github.com/dominikbraun/graph"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// This file has the graph library's sequential answers, against which trees and distances are judged.

// mostNodesForLibrary limits the use of the library's shortest paths, which take a whole search for each target.
const mostNodesForLibrary = 16

// metric says how long a link is.
type metric bool

const (
	byHops   metric = false
	byWeight metric = true
)

func (m metric) of(link model.Link) model.Distance {
	if m == byHops {
		return model.Unit
	}
	return link.Weight
}

// extreme says which spanning tree is wanted.
type extreme string

const (
	lightest extreme = "minimum"
	heaviest extreme = "maximum"
)

// answers remembers recent answers, since a sweep asks about one network for each placement of UIDs on it.
type answers[Q comparable, A any] struct {
	mutex sync.RWMutex
	known map[Q]A
}

func (a *answers[Q, A]) to(question Q, solve func() A) A {
	const mostKnown = 256
	a.mutex.RLock()
	answer, known := a.known[question]
	a.mutex.RUnlock()
	if known {
		return answer
	}
	answer = solve()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.known == nil || len(a.known) == mostKnown {
		a.known = map[Q]A{}
	}
	a.known[question] = answer
	return answer
}

type distanceQuestion struct {
	network *model.Network
	root    int
	metric  metric
}

type treeQuestion struct {
	network *model.Network
	goal    extreme
}

var (
	knownDistances answers[distanceQuestion, []model.Distance]
	knownTrees     answers[treeQuestion, model.Distance]
)

// must panics, which a check reports as a fault of the property. An error returned instead would pass for a violation.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func libraryDistances(network *model.Network, root int, m metric) []model.Distance {
	return knownDistances.to(distanceQuestion{network, root, m}, func() []model.Distance {
		layout := network.Layout()
		layout.Links = slices.Clone(layout.Links)
		for i, link := range layout.Links {
			layout.Links[i].Weight = m.of(link)
		}
		g := must(topology.ToGraph(must(model.NewNetwork(layout)), 1))
		distances := make([]model.Distance, network.Size())
		for node := range distances {
			path, err := graph.ShortestPath(g, root+1, node+1)
			if errors.Is(err, graph.ErrTargetNotReachable) {
				distances[node] = model.Infinite
				continue
			}
			for i := range len(must(path, err)) - 1 {
				distances[node] += model.Distance(must(g.Edge(path[i], path[i+1])).Properties.Weight)
			}
		}
		return distances
	})
}

func libraryTreeWeight(network *model.Network, goal extreme) model.Distance {
	return knownTrees.to(treeQuestion{network, goal}, func() (weight model.Distance) {
		span := graph.MinimumSpanningTree[int, int]
		if goal == heaviest {
			span = graph.MaximumSpanningTree[int, int]
		}
		for _, edge := range must(must(span(must(topology.ToGraph(network, 1)))).Edges()) {
			weight += model.Distance(edge.Properties.Weight)
		}
		return weight
	})
}
