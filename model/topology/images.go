package topology

import (
	"iter"
	"math/big"
	"slices"
	"sort"

	"github.com/recount-checker/recount/model"
)

// Images are the placements that a [Space] leaves out: for each of its instances in turn, the images under every
// symmetry of the network but the identity. With the space they make up every placement, each once.
//
// An image runs just as its original does, unless the algorithm or a property tells ports or positions apart.
type Images struct {
	space *Space
	// before holds the number of images of the shapes before each, and last of all.
	before []*big.Int
}

// Images returns the placements that the space leaves out. There are none if it was asked for a single placement.
func (s *Space) Images() *Images { return s.images() }

func (s *Space) listImages() *Images {
	m := &Images{space: s, before: []*big.Int{new(big.Int)}}
	for i := range s.shapes {
		count := product(s.countOf(&s.shapes[i]), m.each(i))
		m.before = append(m.before, count.Add(count, m.before[i]))
	}
	return m
}

// each returns the number of images of one instance of a shape.
func (m *Images) each(shape int) *big.Int {
	order := big.NewInt(1)
	if m.space.pool > 0 {
		order = m.space.shapes[shape].placements.symmetries()
	}
	return order.Sub(order, big.NewInt(1))
}

// Count returns the number of images.
func (m *Images) Count() *big.Int { return new(big.Int).Set(m.before[len(m.before)-1]) }

// Before returns the number of images of the space's instances before an index, which may be that of its end.
func (m *Images) Before(index uint64) *big.Int {
	shape := m.space.shapeAt(index)
	if shape == len(m.space.shapes) {
		return m.Count()
	}
	count := product(new(big.Int).SetUint64(index-m.space.shapes[shape].start), m.each(shape))
	return count.Add(count, m.before[shape])
}

// KeepPorts reports whether the images need no other port numbering than their originals have. That is so of a ring's
// rotations, and if the space has every numbering anyway.
func (m *Images) KeepPorts() bool {
	return m.space.selection.Ports == AllPorts || !slices.ContainsFunc(m.space.shapes, func(s shape) bool {
		clockwise := s.network().Layout().Clockwise
		return len(clockwise) == 0 || slices.Min(clockwise) != slices.Max(clockwise)
	})
}

// At returns the image with the given index. It panics if there is none.
func (m *Images) At(index uint64) model.Instance {
	for _, instance := range m.Range(index, plus(index, 1)) {
		return instance
	}
	panic("topology: an index is beyond the last image")
}

// Range yields the images from index lo up to hi or the last.
func (m *Images) Range(lo, hi uint64) iter.Seq2[uint64, model.Instance] {
	return func(yield func(uint64, model.Instance) bool) {
		for index, end := lo, min(hi, saturate(m.Count())); index < end; {
			i := sort.Search(len(m.space.shapes), func(i int) bool { return saturate(m.before[i+1]) > index })
			shape, each, within := &m.space.shapes[i], saturate(m.each(i)), index-saturate(m.before[i])
			moves := moveCache{space: m.space, group: shape.group()}
			number := within % each
			for _, original := range m.space.Range(shape.start+within/each, shape.end) {
				for ; number < each; number, index = number+1, index+1 {
					if index == end || !yield(index, moves.get(original.Network, number+1).Image(original)) {
						return
					}
				}
				number = 0
			}
		}
	}
}

// moveCache keeps the first automorphisms of the latest network, which all its placements use.
type moveCache struct {
	space *Space
	group *group
	net   *model.Network
	known map[uint64]Automorphism
}

func (c *moveCache) get(net *model.Network, number uint64) Automorphism {
	const mostKept = 1 << 10
	if net != c.net {
		c.net, c.known = net, map[uint64]Automorphism{}
	}
	a, known := c.known[number]
	if !known {
		if a = c.space.automorphism(net, c.group.element(number)); number < mostKept {
			c.known[number] = a
		}
	}
	return a
}
