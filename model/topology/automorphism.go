package topology

import (
	"math/big"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
)

// group is the symmetries behind a forest of [placements], as a stabiliser chain: each is a product of one choice from
// every level, so they can be numbered without being listed. A symmetry maps each position to another.
type group struct {
	n     int
	order *big.Int
	// levels holds, for each position that can move while those before it stay, its orbit with itself first.
	levels [][]int
	// mover returns a symmetry that fixes the positions before node, and takes node to target.
	mover func(node, target int) []int
}

func newGroup(net *model.Network, parent []int) *group {
	n := len(parent)
	g := &group{n: n, order: big.NewInt(1), mover: moverOf(net, parent)}
	orbits := make([][]int, n)
	for position := n - 1; position >= 0; position-- {
		orbit := append([]int{position}, orbits[position]...)
		if len(orbit) > 1 {
			g.levels = append(g.levels, orbit)
			g.order.Mul(g.order, big.NewInt(int64(len(orbit))))
		}
		if up := parent[position]; up >= 0 {
			orbits[up] = append(orbits[up], orbit...)
		}
	}
	return g
}

func moverOf(net *model.Network, parent []int) func(node, target int) []int {
	n := net.Size()
	if net.IsRing() || n > maxSymmetryNodes {
		return func(node, target int) []int {
			to := identity(n)
			switch {
			case net.IsRing():
				return slices.Concat(to[target:], to[:target])
			case parent[n-1] == 0: // A line. The other large networks with symmetries have interchangeable nodes.
				slices.Reverse(to)
			default:
				to[node], to[target] = target, node
			}
			return to
		}
	}
	m, found := colouredMatrix(net), new(sync.Map)
	return func(node, target int) []int {
		to, known := found.Load([2]int{node, target})
		if !known {
			fixing := matching{from: m, to: m, image: identity(n)[:node], steps: -1}
			fixing.extend(target)
			to, _ = found.LoadOrStore([2]int{node, target}, fixing.image[:n])
		}
		return to.([]int)
	}
}

// element returns the symmetry with the given number. Number 0 is the identity.
func (g *group) element(number uint64) []int {
	to := identity(g.n)
	for _, orbit := range g.levels {
		choice := number % uint64(len(orbit))
		if number /= uint64(len(orbit)); choice > 0 {
			step := g.mover(orbit[0], orbit[choice])
			for position := range to {
				to[position] = step[to[position]]
			}
		}
	}
	return to
}

// Automorphism is one of the symmetries by which a [Space] merges the placements on a network.
type Automorphism struct {
	// Nodes gives the position that each position moves to.
	Nodes []int
	// network is that of the images: the same one, unless its weights or ports are among what the space varies.
	network *model.Network
}

// Image returns the instance in which the UIDs and the root have moved.
func (a Automorphism) Image(instance model.Instance) model.Instance {
	uids := make([]model.UID, len(a.Nodes))
	for position, to := range a.Nodes {
		uids[to] = instance.UIDs[position]
	}
	return model.Instance{Network: a.network, UIDs: uids, Root: a.Nodes[instance.Root]}
}

// Link returns the index of the link that a link moves to. Parallel links keep their order.
func (a Automorphism) Link(index int) int {
	between := func(from, to int) []int {
		out := slices.DeleteFunc(slices.Clone(a.network.Out(from)), func(l int) bool { return a.network.Link(l).To != to })
		slices.Sort(out)
		return out
	}
	link := a.network.Link(index)
	return between(a.Nodes[link.From], a.Nodes[link.To])[slices.Index(between(link.From, link.To), index)]
}

func (s *Space) automorphism(net *model.Network, nodes []int) Automorphism {
	a := Automorphism{Nodes: nodes, network: net}
	if !s.varies() {
		return a
	}
	a.network = edited(net, func(layout *model.Layout) {
		for index, link := range net.Links() {
			moved := &layout.Links[a.Link(index)]
			if moved.Weight = link.Weight; s.selection.Ports != AllPorts {
				continue
			}
			if moved.FromPort, moved.ToPort = link.FromPort, link.ToPort; net.IsRing() {
				layout.Clockwise[moved.From] = net.Layout().Clockwise[link.From]
			}
		}
	})
	return a
}

// Automorphisms lists the symmetries of the network of one of the space's instances, without the identity. It reports
// false if there are more than most, or the network is too large to tell.
func (s *Space) Automorphisms(net *model.Network, most int) ([]Automorphism, bool) {
	if net.Size() > maxSymmetryNodes {
		return nil, false
	}
	bare := net
	if s.selection.Weights.varies() {
		bare = variant(net, FixedPorts, 0, UnitWeights, 0)
	}
	g := newGroup(bare, symmetriesOf(bare))
	if g.order.Cmp(big.NewInt(int64(most))) > 0 {
		return nil, false
	}
	var all []Automorphism
	for number := uint64(1); number < g.order.Uint64(); number++ {
		all = append(all, s.automorphism(net, g.element(number)))
	}
	return all, true
}
