package impossible

import (
	"maps"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// arcs holds links by the node that they leave.
type arcs map[int][]model.Link

func (g arcs) nodes() []int { return slices.Sorted(maps.Keys(g)) }

func (g arcs) remove(from, to int) {
	g[from] = slices.DeleteFunc(g[from], func(link model.Link) bool { return link.To == to })
}

// number gives the nodes of each colour the same view, or returns nil if it cannot. The edges of one weight between
// two colours, or within one, form a regular graph. That is split into factors, in each of which every node of a colour
// uses the same port.
func (a *adversary) number(colours []int) *model.Network {
	type kind struct {
		from, to int
		weight   model.Distance
	}
	net, graphs := a.instance.Network, map[kind]arcs{}
	var kinds []kind
	for index, link := range net.Links() {
		if k := (kind{colours[link.From], colours[link.To], a.weight(index)}); k.from <= k.to {
			if graphs[k] == nil {
				graphs[k], kinds = arcs{}, append(kinds, k)
			}
			graphs[k][link.From] = append(graphs[k][link.From], link)
		}
	}
	orders, used := make([][]int, net.Size()), make([]int, net.Size())
	for node := range orders {
		orders[node] = make([]int, len(net.Out(node)))
	}
	assign := func(factor []model.Link) {
		for _, link := range factor {
			orders[link.From][link.FromPort] = used[link.From]
			used[link.From]++
		}
		for _, link := range factor {
			orders[link.To][link.ToPort] = used[link.To]
			used[link.To]++
		}
	}
	for _, k := range kinds {
		g := graphs[k]
		if k.from == k.to && len(g[g.nodes()[0]])%2 == 1 {
			pairs, found := a.pairUp(g, g.nodes(), map[int]bool{})
			if !found {
				return nil
			}
			for _, link := range pairs {
				g.remove(link.From, link.To)
				g.remove(link.To, link.From)
			}
			assign(pairs)
		}
		if k.from == k.to {
			g = g.oriented()
		}
		for factor := g.takeFactor(); factor != nil; factor = g.takeFactor() {
			assign(factor)
		}
	}
	return topology.Renumber(net, func(node, _ int) []int { return orders[node] })
}

// pairUp looks for a perfect matching of the nodes, which a symmetric numbering of odd degree needs.
func (a *adversary) pairUp(g arcs, nodes []int, paired map[int]bool) ([]model.Link, bool) {
	for len(nodes) > 0 && paired[nodes[0]] {
		nodes = nodes[1:]
	}
	if len(nodes) == 0 {
		return nil, true
	}
	for _, link := range g[nodes[0]] {
		if paired[link.To] {
			continue
		}
		paired[link.From], paired[link.To] = true, true
		if rest, found := a.pairUp(g, nodes[1:], paired); found {
			return append(rest, link), true
		}
		if paired[link.From], paired[link.To] = false, false; !a.spend() {
			break
		}
	}
	return nil, false
}

// oriented keeps one link of each edge, so that as many enter a node as leave it (Petersen). Degrees must be even.
func (g arcs) oriented() arcs {
	kept := arcs{}
	for _, node := range g.nodes() {
		for len(g[node]) > 0 { // The trail can get stuck only where it began.
			link := g[node][0]
			g.remove(link.From, link.To)
			g.remove(link.To, link.From)
			kept[node], node = append(kept[node], link), link.To
		}
	}
	return kept
}

// takeFactor removes one link from each node, no two of them to the same node, or returns nil if none is left. A
// regular graph always has such links (Kőnig).
func (g arcs) takeFactor() (factor []model.Link) {
	into := map[int]model.Link{}
	var augment func(node int, seen map[int]bool) bool
	augment = func(node int, seen map[int]bool) bool {
		for _, link := range g[node] {
			if seen[link.To] {
				continue
			}
			seen[link.To] = true
			if rival, taken := into[link.To]; !taken || augment(rival.From, seen) {
				into[link.To] = link
				return true
			}
		}
		return false
	}
	for _, node := range g.nodes() {
		augment(node, map[int]bool{})
	}
	for _, link := range into {
		g.remove(link.From, link.To)
		factor = append(factor, link)
	}
	return factor
}
