package sample

import (
	"math/rand/v2"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// withoutNodes returns the instance without the nodes from position lo up to hi, and where each node now is. It
// reports false if the scope has nothing of the kind.
func (s *source) withoutNodes(instance model.Instance, lo, hi int) (model.Instance, []int, bool) {
	net := instance.Network
	n := net.Size() - (hi - lo)
	if _, inScope := slices.BinarySearch(s.plan.Sizes, n); !inScope || len(s.chosen.Networks) > 0 {
		return instance, nil, false
	}
	templates, err := s.templates(n)
	if err != nil {
		return instance, nil, false
	}
	position := slices.Concat(upTo(lo), slices.Repeat([]int{-1}, hi-lo), upTo(n)[lo:])
	smaller := model.Instance{
		Network: templates[0].Network, Root: max(position[instance.Root], 0),
		UIDs: slices.Concat(instance.UIDs[:lo], instance.UIDs[hi:]),
	}
	ok := true
	if s.freeEdges() {
		if smaller.Network, ok = s.renamed(net, n, position); !ok {
			smaller.Network, ok = s.renamed(net, n, contracted(net, position))
		}
	} else if s.freeWeights() {
		smaller.Network = inheritWeights(smaller.Network, net, position)
	}
	if !ok {
		return instance, nil, false
	}
	return s.conform(smaller, templates[0]), position, true
}

// renamed moves each edge with its ends, and reports whether the result is still connected.
func (s *source) renamed(net *model.Network, n int, position []int) (*model.Network, bool) {
	g := sketch{directed: net.Directed()}
	for _, edge := range edgeList(net) {
		if edge.From, edge.To = position[edge.From], position[edge.To]; edge.From >= 0 && edge.To >= 0 {
			g.add(edge)
		}
	}
	return s.build(n, g.directed, g.edges)
}

// contracted merges each node that is gone into the nearest that stays, which keeps a graph connected and a tree a tree.
func contracted(net *model.Network, position []int) []int {
	merged := slices.Clone(position)
	queue := slices.DeleteFunc(upTo(len(position)), func(node int) bool { return position[node] < 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, link := range net.Out(queue[0]) {
			if to := net.Link(link).To; merged[to] < 0 {
				merged[to], queue = merged[queue[0]], append(queue, to)
			}
		}
	}
	return merged
}

// inheritWeights gives each edge of a smaller network the weight that the same nodes, or else the same port, had.
func inheritWeights(smaller, net *model.Network, position []int) *model.Network {
	weights := weightsOf(smaller)
	for edge, links := range edgesOf(smaller) {
		now := smaller.Link(links[0])
		for _, index := range net.Out(slices.Index(position, now.From)) {
			if was := net.Link(index); position[was.To] == now.To {
				weights[edge] = was.Weight
				break
			} else if was.FromPort == now.FromPort {
				weights[edge] = was.Weight
			}
		}
	}
	return withWeights(smaller, weights)
}

func edgeList(net *model.Network) (edges []topology.Edge) {
	for _, links := range edgesOf(net) {
		link := net.Link(links[0])
		edges = append(edges, topology.Edge{From: link.From, To: link.To, Weight: link.Weight})
	}
	return edges
}

// build reports whether the edges make a network of the scope's family.
func (s *source) build(n int, directed bool, edges []topology.Edge) (*model.Network, bool) {
	net, err := topology.FromEdges(n, directed, edges)
	return net, err == nil && s.plan.Class.Admits(net) == nil && (s.chosen.Family != topology.Tree || len(edges) == n-1)
}

// withEdges returns the instance on other edges, if they make a network of the scope's family.
func (s *source) withEdges(instance model.Instance, edges []topology.Edge) (model.Instance, bool) {
	net, ok := s.build(len(instance.UIDs), instance.Network.Directed(), edges)
	if !ok {
		return instance, false
	}
	instance.Network = net
	return s.conform(instance, instance), true
}

// mutated returns a neighbour of the instance within the scope: UIDs or weights moved, or an edge added, moved or
// removed.
func (s *source) mutated(instance model.Instance, random *rand.Rand) model.Instance {
	original, n := instance, len(instance.UIDs)
	switch kind := random.IntN(3); {
	case s.freeEdges() && n > 1 && (kind == 0 || !s.freeUIDs()):
		g := sketch{directed: instance.Network.Directed()}
		edges := edgeList(instance.Network)
		dropped := random.IntN(2 * len(edges))
		for i, edge := range edges {
			if i != dropped {
				g.add(edge)
			}
		}
		if dropped >= len(edges) || random.IntN(2) == 0 {
			g.add(topology.Edge{From: random.IntN(n), To: random.IntN(n)})
		}
		instance, _ = s.withEdges(instance, g.edges)
	case s.freeWeights() && n > 1 && (kind == 1 || !s.freeUIDs()):
		if weights := weightsOf(instance.Network); len(weights) > 0 {
			perturb(random, weights)
			instance.Network = withWeights(instance.Network, weights)
		}
	default:
		instance.UIDs = slices.Clone(instance.UIDs)
		perturb(random, instance.UIDs)
	}
	return s.conform(instance, original)
}
