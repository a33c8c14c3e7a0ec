package sample

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// mostExtraEdges keeps a dense graph of many nodes small enough to run.
const mostExtraEdges = 1 << 14

func drawNetwork(t *rapid.T, family topology.Family, n int) (*model.Network, error) {
	// A node joins one of the reach nodes before it: 1 gives a line, and 0 stands for a star.
	reach := rapid.SampledFrom([]int{1, n, n, 2, n, 4, 0}).Draw(t, "reach")
	if family.Single() {
		return family.Network(n)
	}
	if n < 1 || n > model.MaxNodes {
		return topology.FromEdges(n, false, nil)
	}
	g := sketch{directed: family == topology.StronglyConnected}
	random := entropy(t)
	if g.directed {
		g.addEars(random, n, max(reach, 1))
	} else {
		for node := 1; node < n; node++ {
			parent := 0
			if reach > 0 {
				parent = node - 1 - random.IntN(min(reach, node))
			}
			g.add(topology.Edge{From: parent, To: node})
		}
	}
	if family != topology.Tree {
		extra := rapid.SampledFrom([]int{0, 1, n / 2, 2, n, n / 4, 2 * n, n * n / 4, 2 * n * n}).Draw(t, "extra edges")
		for range min(extra, mostExtraEdges) {
			g.add(topology.Edge{From: random.IntN(n), To: random.IntN(n)})
		}
	}
	return topology.FromEdges(n, g.directed, g.edges)
}

// sketch is a simple graph under construction.
type sketch struct {
	directed bool
	edges    []topology.Edge
	has      map[[2]int]bool
}

// add ignores a loop, and an edge that is there already.
func (g *sketch) add(edge topology.Edge) {
	ends := [2]int{edge.From, edge.To}
	if !g.directed {
		slices.Sort(ends[:])
	}
	if g.has == nil {
		g.has = map[[2]int]bool{}
	}
	if edge.From != edge.To && !g.has[ends] {
		g.has[ends], g.edges = true, append(g.edges, edge)
	}
}

// addEars adds paths that leave and rejoin what is built so far. Every strongly connected digraph arises in this way.
func (g *sketch) addEars(random *rand.Rand, n, longest int) {
	for built := 1; built < n; {
		from, back := random.IntN(built), random.IntN(built)
		for end := min(built+1+random.IntN(longest), n); built < end; built++ {
			g.add(topology.Edge{From: from, To: built})
			from = built
		}
		g.add(topology.Edge{From: from, To: back})
	}
}

// edgesOf returns each edge's two links. An arc counts as its own reverse.
func edgesOf(net *model.Network) (edges [][2]int) {
	for index, link := range net.Links() {
		if net.Directed() {
			edges = append(edges, [2]int{index, index})
		} else if back := net.Out(link.To)[link.ToPort]; index <= back {
			edges = append(edges, [2]int{index, back})
		}
	}
	return edges
}

func drawWeights(t *rapid.T, edges, most int) []model.Distance {
	heaviest := min(rapid.SampledFrom([]int{1, edges + 1, 3, 1000, 2, 10}).Draw(t, "heaviest"), most)
	random, weights := entropy(t), make([]model.Distance, edges)
	for edge := range weights {
		weights[edge] = model.Distance(1+random.IntN(heaviest)) * model.Unit
	}
	return weights
}

func weightsOf(net *model.Network) (weights []model.Distance) {
	for _, links := range edgesOf(net) {
		weights = append(weights, net.Link(links[0]).Weight)
	}
	return weights
}

// withWeights gives the edges the weights, in the order of edgesOf.
func withWeights(net *model.Network, weights []model.Distance) *model.Network {
	return edited(net, func(layout *model.Layout) {
		for edge, links := range edgesOf(net) {
			layout.Links[links[0]].Weight, layout.Links[links[1]].Weight = weights[edge], weights[edge]
		}
	})
}

// withShuffledPorts numbers every node's ports at random.
func withShuffledPorts(net *model.Network, random *rand.Rand) *model.Network {
	return topology.Renumber(net, func(_, degree int) []int { return random.Perm(degree) })
}

// withFixedPorts numbers a ring's ports from the clockwise one, and any other network's in node order.
func withFixedPorts(net *model.Network) *model.Network {
	if net.IsRing() {
		return topology.Renumber(net, func(node, _ int) []int {
			if net.Layout().Clockwise[node] == 0 {
				return nil
			}
			return []int{1, 0}
		})
	}
	if fixed, err := topology.FromEdges(net.Size(), net.Directed(), edgeList(net)); err == nil {
		return edited(fixed, func(layout *model.Layout) { layout.Names = net.Layout().Names })
	}
	return net
}

func edited(net *model.Network, edit func(*model.Layout)) *model.Network {
	layout := net.Layout()
	layout.Links, layout.Clockwise = slices.Clone(layout.Links), slices.Clone(layout.Clockwise)
	edit(&layout)
	changed, err := model.NewNetwork(layout)
	if err != nil {
		panic("sample: an edit broke a network: " + err.Error())
	}
	return changed
}

// ranks replaces each value by its rank from 1, times unit. Equal values share a rank only if ties are kept.
func ranks[T ~int | ~int64](values []T, unit T, ties bool) []T {
	byValue := upTo(len(values))
	slices.SortStableFunc(byValue, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	ranked, rank := make([]T, len(values)), T(0)
	for i, index := range byValue {
		if !ties || i == 0 || values[index] != values[byValue[i-1]] {
			rank += unit
		}
		ranked[index] = rank
	}
	return ranked
}
