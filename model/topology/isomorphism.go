package topology

import (
	"slices"

	"github.com/recount-checker/recount/model"
)

// The search for symmetries gives up beyond these limits. It then finds fewer, so that more placements are checked.
const (
	maxSymmetryNodes = 64
	maxSymmetrySteps = 1_000_000
)

// matrix is a small simple network as a table of weights, with 0 for no link.
type matrix struct {
	n       int
	weights []model.Distance
	// colours are hashes of each node's surroundings, which every isomorphism preserves.
	colours []uint64
}

func newMatrix(n int) *matrix { return &matrix{n: n, weights: make([]model.Distance, n*n)} }

func (m *matrix) at(from, to int) model.Distance { return m.weights[from*m.n+to] }

func mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

// colour sets the colours, and returns a hash that isomorphic networks share.
func (m *matrix) colour() (hash uint64) {
	m.colours = make([]uint64, m.n)
	next := make([]uint64, m.n)
	links := m.edges(true)
	for range m.n/2 + 1 {
		for _, link := range links {
			next[link.From] += mix(m.colours[link.To] + 2*uint64(link.Weight))
			next[link.To] += mix(m.colours[link.From] + 2*uint64(link.Weight) + 1)
		}
		for node, sum := range next {
			m.colours[node] = mix(sum)
		}
	}
	for _, colour := range m.colours {
		hash += colour
	}
	return hash
}

// matching is a partial isomorphism between two coloured networks of one size: it maps node i to image[i].
type matching struct {
	from, to *matrix
	image    []int
	steps    int // The steps left. If negative from the start, there is no limit.
}

// extend reports whether the matching can map its next node to target, and then be completed.
func (m *matching) extend(target int) bool {
	node := len(m.image)
	if m.steps == 0 || m.from.colours[node] != m.to.colours[target] {
		return false
	}
	m.steps--
	for other, image := range m.image {
		if image == target || m.from.at(node, other) != m.to.at(target, image) ||
			m.from.at(other, node) != m.to.at(image, target) {
			return false
		}
	}
	m.image = append(m.image, target)
	found := m.complete()
	m.image = m.image[:node]
	return found
}

func (m *matching) complete() bool {
	for target := 0; target < m.to.n && len(m.image) < m.to.n; target++ {
		if m.extend(target) {
			return true
		}
	}
	return len(m.image) == m.to.n
}

func (m *matrix) isomorphic(other *matrix) bool {
	return (&matching{from: m, to: other, image: make([]int, 0, m.n), steps: -1}).complete()
}

// symmetries returns the forest of [placements] for a coloured network's automorphisms.
func (m *matrix) symmetries() []int {
	parent := noSymmetry(m.n)
	fixing := matching{from: m, to: m, image: make([]int, 0, m.n), steps: maxSymmetrySteps}
	for node := range m.n {
		for target := node + 1; target < m.n; target++ {
			if fixing.extend(target) {
				parent[target] = node
			}
		}
		fixing.image = append(fixing.image, node)
	}
	if fixing.steps == 0 {
		return noSymmetry(m.n)
	}
	return parent
}

// symmetriesOf returns the forest of [placements] for any network. A ring is never reflected, since its nodes may know
// which way is clockwise.
func symmetriesOf(net *model.Network) []int {
	n, links := net.Size(), net.Links()
	switch {
	case net.IsRing() && !slices.ContainsFunc(links, func(l model.Link) bool { return l.Weight != links[0].Weight }):
		return rotations(n)
	case net.IsRing() || n > maxSymmetryNodes || !isSimple(net):
		return noSymmetry(n)
	}
	return colouredMatrix(net).symmetries()
}

// colouredMatrix takes a small simple network.
func colouredMatrix(net *model.Network) *matrix {
	m := newMatrix(net.Size())
	for _, link := range net.Links() {
		m.weights[link.From*m.n+link.To] = link.Weight
	}
	m.colour()
	return m
}

// symmetries is symmetriesOf for the family's own network, at any size where the answer is known.
func (f Family) symmetries(net *model.Network) []int {
	switch n := net.Size(); {
	case f == Complete || f == Linkless:
		return interchangeable(n, 0)
	case f == Star && n > 2:
		return interchangeable(n, 1)
	case f == Line && n > 2:
		return append(noSymmetry(n-1), 0)
	}
	return symmetriesOf(net)
}
