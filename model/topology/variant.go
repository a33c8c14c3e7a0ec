package topology

import (
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model"
)

// countNumberings counts a network's port numberings.
func countNumberings(net *model.Network, ports Ports) *big.Int {
	count := big.NewInt(1)
	for node := 0; ports == AllPorts && node < net.Size(); node++ {
		count.Mul(count, bigFactorial(len(net.Out(node))))
		if net.Directed() {
			count.Mul(count, bigFactorial(len(net.In(node))))
		}
	}
	return count
}

// countWeightings counts the ways to weigh a network's edges.
func countWeightings(net *model.Network, weights Weights) *big.Int {
	switch weights {
	case AllWeights:
		return bigFactorial(len(edgeLinks(net)))
	case TiedWeights:
		edges := len(edgeLinks(net))
		return weakOrders(edges)[edges]
	default:
		return big.NewInt(1)
	}
}

// edgeLinks returns the two links of each edge. An arc of a directed network is listed as its own reverse.
func edgeLinks(net *model.Network) [][2]int {
	var edges [][2]int
	for index, link := range net.Links() {
		reverse := index
		if !net.Directed() {
			reverse = net.Out(link.To)[link.ToPort]
		}
		if index <= reverse {
			edges = append(edges, [2]int{index, reverse})
		}
	}
	return edges
}

// variant returns a network under the port numbering and the weighting with the given indices. Links keep their order.
func variant(net *model.Network, ports Ports, numbering uint64, weights Weights, weighting uint64) *model.Network {
	return edited(net, func(layout *model.Layout) {
		if ports == AllPorts {
			renumber(net, layout, func(_, degree int) []int {
				order, orders := identity(degree), factorial(degree)
				permute(order, numbering%orders)
				numbering /= orders
				return order
			})
		}
		if weights != FileWeights {
			setWeights(net, layout, func(edges int) []model.Distance { return weigh(edges, weights, weighting) })
		}
	})
}

func edited(net *model.Network, edit func(*model.Layout)) *model.Network {
	layout := net.Layout()
	layout.Links, layout.Clockwise = slices.Clone(layout.Links), slices.Clone(layout.Clockwise)
	edit(&layout)
	return mustBuild(model.NewNetwork(layout))
}

// Renumber returns a network with other port numbers. Order gives the new number of each of a node's ports, or nil to
// keep them. It is asked from the last node to the first, and on a directed network twice: for the outgoing and then the
// incoming ports. Links keep their indices.
func Renumber(net *model.Network, order func(node, degree int) []int) *model.Network {
	return edited(net, func(layout *model.Layout) { renumber(net, layout, order) })
}

func reweigh(net *model.Network, weights func(edges int) []model.Distance) *model.Network {
	return edited(net, func(layout *model.Layout) { setWeights(net, layout, weights) })
}

func setWeights(net *model.Network, layout *model.Layout, weights func(edges int) []model.Distance) {
	edges := edgeLinks(net)
	for edge, weight := range weights(len(edges)) {
		layout.Links[edges[edge][0]].Weight, layout.Links[edges[edge][1]].Weight = weight, weight
	}
}

// mustBuild is for networks that are valid by construction.
func mustBuild(net *model.Network, err error) *model.Network {
	if err != nil {
		panic("topology: built an invalid network: " + err.Error())
	}
	return net
}

func renumber(net *model.Network, layout *model.Layout, nextOrder func(node, degree int) []int) {
	orderOf := func(node, degree int) []int {
		if order := nextOrder(node, degree); order != nil {
			return order
		}
		return identity(degree)
	}
	for node := net.Size() - 1; node >= 0; node-- {
		order := orderOf(node, len(net.Out(node)))
		for port, link := range net.Out(node) {
			layout.Links[link].FromPort = model.Port(order[port])
		}
		if net.IsRing() {
			layout.Clockwise[node] = model.Port(order[layout.Clockwise[node]])
		}
		if net.Directed() {
			order = orderOf(node, len(net.In(node)))
		}
		for port, link := range net.In(node) {
			layout.Links[link].ToPort = model.Port(order[port])
		}
	}
}

func weigh(edges int, choice Weights, weighting uint64) []model.Distance {
	weights := slices.Repeat([]model.Distance{model.Unit}, edges)
	switch {
	case choice == AllWeights:
		for edge := range weights {
			weights[edge] *= model.Distance(edge + 1)
		}
		permute(weights, weighting)
	case choice == TiedWeights && weighting > 0:
		rankWithTies(weights, weighting)
	}
	return weights
}

// rankWithTies raises unit weights to the ranking with the given index. It chooses which edges are heavier than the
// lightest, fewest first, and then ranks those in the same way.
func rankWithTies(weights []model.Distance, index uint64) {
	rankings := weakOrders(len(weights))
	open := combination(len(weights), len(weights), 0)
	for len(open) > 0 {
		heavier := 0
		for ; ; heavier++ {
			ways := times(binomial(len(open), heavier), saturate(rankings[heavier]))
			if index < ways {
				break
			}
			index -= ways
		}
		each := saturate(rankings[heavier])
		chosen := combination(len(open), heavier, index/each)
		for i, choice := range chosen {
			chosen[i] = open[choice]
			weights[chosen[i]] += model.Unit
		}
		open, index = chosen, index%each
	}
}
