package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dominikbraun/graph"

	"github.com/recount-checker/recount/model"
)

// Edge joins two positions, counted from 0.
type Edge struct {
	From, To int
	// Weight is [model.Unit] if left zero.
	Weight model.Distance
}

// FromEdges builds a simple network, whose ports are in node order whatever the order of the edges. It refuses a loop
// and an edge given twice. The network need not be connected.
func FromEdges(n int, directed bool, edges []Edge) (*model.Network, error) {
	if err := checkSize(n); err != nil {
		return nil, err
	}
	total := len(edges)
	if !directed {
		total *= 2
	}
	if total > MaxLinks {
		return nil, fmt.Errorf("the network has %d links, and the limit is %d", total, MaxLinks)
	}
	links := make([]model.Link, 0, total)
	for _, edge := range edges {
		if min(edge.From, edge.To) < 0 || max(edge.From, edge.To) >= n {
			return nil, fmt.Errorf("edge %d-%d leaves the positions 0 to %d", edge.From, edge.To, n-1)
		}
		if edge.From == edge.To {
			return nil, fmt.Errorf("edge %d-%d is a loop", edge.From, edge.To)
		}
		weight := cmp.Or(edge.Weight, model.Unit)
		links = append(links, model.Link{From: edge.From, To: edge.To, Weight: weight})
		if !directed {
			links = append(links, model.Link{From: edge.To, To: edge.From, Weight: weight})
		}
	}
	slices.SortFunc(links, func(a, b model.Link) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	out, in := make([]model.Port, n), make([]model.Port, n)
	for i := range links {
		link := &links[i]
		if i > 0 && links[i-1].From == link.From && links[i-1].To == link.To {
			return nil, fmt.Errorf("edge %d-%d is given twice", link.From, link.To)
		}
		link.FromPort, link.ToPort = out[link.From], in[link.To]
		out[link.From]++
		in[link.To]++
	}
	return model.NewNetwork(model.Layout{Nodes: n, Directed: directed, Links: links})
}

// FromGraph builds a network from a graph with no loops. Its nodes are the vertices in ascending order, and are named
// after them. A weight of 1 in the graph stands for the distance unit, usually [model.Unit]; an edge with no weight
// gets [model.Unit].
func FromGraph[K cmp.Ordered, T any](g graph.Graph[K, T], unit model.Distance) (*model.Network, error) {
	if err := checkUnit(unit); err != nil {
		return nil, err
	}
	adjacent, err := g.AdjacencyMap()
	if err != nil {
		return nil, fmt.Errorf("reading the graph: %w", err)
	}
	vertices, directed := slices.Sorted(maps.Keys(adjacent)), g.Traits().IsDirected
	names := make([]string, len(vertices))
	var edges []Edge
	for from, vertex := range vertices {
		names[from] = fmt.Sprint(vertex)
		for _, target := range slices.Sorted(maps.Keys(adjacent[vertex])) {
			weight := model.Distance(adjacent[vertex][target].Properties.Weight)
			if weight < 0 || weight > model.MaxWeight/unit {
				return nil, fmt.Errorf("edge %v-%v has weight %d, outside 0 to %d",
					vertex, target, int64(weight), int64(model.MaxWeight/unit))
			}
			if to, _ := slices.BinarySearch(vertices, target); directed || from <= to {
				edges = append(edges, Edge{From: from, To: to, Weight: weight * unit})
			}
		}
	}
	net, err := FromEdges(len(vertices), directed, edges)
	if err != nil {
		return nil, err
	}
	layout := net.Layout()
	layout.Names = names
	return model.NewNetwork(layout)
}

// ToGraph returns the network as a weighted graph in which position i is vertex i+1, because several of that library's
// algorithms go wrong on vertex 0. Loops are dropped, and of parallel links the lightest stays. A weight of 1 in the
// graph stands for the distance unit: [model.Unit] suits whole weights, and 1 keeps every weight exactly.
func ToGraph(net *model.Network, unit model.Distance) (graph.Graph[int, int], error) {
	if err := checkUnit(unit); err != nil {
		return nil, err
	}
	traits := []func(*graph.Traits){graph.Weighted()}
	if net.Directed() {
		traits = append(traits, graph.Directed())
	}
	g := graph.New(graph.IntHash, traits...)
	for node := range net.Size() {
		if err := g.AddVertex(node + 1); err != nil {
			return nil, fmt.Errorf("building the graph: %w", err)
		}
	}
	lightest := map[[2]int]model.Distance{}
	for _, link := range net.Links() {
		if link.Weight%unit != 0 {
			return nil, fmt.Errorf("weight %s is not a multiple of the unit %s", link.Weight, unit)
		}
		if ends := [2]int{link.From + 1, link.To + 1}; link.From < link.To || net.Directed() && link.From > link.To {
			lightest[ends] = min(link.Weight, cmp.Or(lightest[ends], model.Infinite))
		}
	}
	for ends, weight := range lightest {
		if err := g.AddEdge(ends[0], ends[1], graph.EdgeWeight(int(weight/unit))); err != nil {
			return nil, fmt.Errorf("building the graph: %w", err)
		}
	}
	return g, nil
}

func checkUnit(unit model.Distance) error {
	if unit <= 0 {
		return fmt.Errorf("the unit of weight must be positive, not %s", unit)
	}
	return nil
}
