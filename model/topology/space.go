package topology

import (
	"fmt"
	"math/big"
	"sort"
	"sync"

	"github.com/recount-checker/recount/model"
)

// Beyond these sizes even counting the instances is slow, and there are far too many to check.
const (
	maxVariedLinks = 1000
	maxCountedSize = 10_000
)

// Space is every instance of one size that a [Selection] asks for, in a fixed order: by network, port numbering,
// weighting, root (under [AllRoots]), set of UIDs, and last by placement in lexicographic order. Placements that differ
// by a symmetry of the weighted network count once, as the least of them; [Space.Images] has the others. The
// symmetries of a ring are its rotations.
//
// Indices count from 0. Of a larger space, only the first 2^64-1 instances have one. A Space is safe for concurrent
// use.
type Space struct {
	selection Selection
	class     Class
	n         int
	first     []model.UID // The first placement.
	pool      int         // UIDs come from 1..pool, or it is 0 for a single placement.
	sets      uint64      // The number of sets of UIDs.
	roots     uint64
	shapes    []shape
	end       uint64
	count     func() *big.Int
	images    func() *Images
}

// shape is one network of a space, before its ports and weights vary.
type shape struct {
	network    func() *model.Network
	placements *placements
	group      func() *group
	variants   *big.Int
	weightings uint64
	start, end uint64
}

// Space returns the instances of size n for an algorithm of the given class and knowledge. It fails if the class does
// not admit one of the networks. It fails with [ErrTooLarge] for a family beyond the size to which it is listed.
func (s Selection) Space(class Class, knows model.Knowledge, n int) (*Space, error) {
	s = s.Resolve(class, knows)
	first, err := s.firstUIDs(n)
	if err != nil {
		return nil, err
	}
	space := &Space{selection: s, class: class, n: n, first: first, sets: 1, roots: 1}
	if k, many := s.UIDs.Pool(n); many {
		space.pool = k
		space.sets = binomial(space.uidChoice())
	}
	if s.Root == AllRoots {
		space.roots = uint64(n)
	}
	if err := space.addShapes(class); err != nil {
		return nil, err
	}
	if err := space.index(); err != nil {
		return nil, err
	}
	space.count, space.images = sync.OnceValue(space.exactCount), sync.OnceValue(space.listImages)
	return space, nil
}

// uidChoice returns how many UIDs a set is chosen from, and how many are chosen. A named root's is always included.
func (s *Space) uidChoice() (from, chosen int) {
	if _, named := s.selection.Root.UID(); named {
		return s.pool - 1, s.n - 1
	}
	return s.pool, s.n
}

func (s *Space) addShapes(class Class) error {
	switch family := s.selection.Family; {
	case len(s.selection.Networks) > 0:
		nets, err := s.selection.given(class, s.n)
		for _, net := range nets {
			s.add(func() *model.Network { return net }, func() []int { return symmetriesOf(net) })
		}
		return err
	case family.Single():
		net, err := class.Network(family, s.n)
		if err == nil {
			s.add(func() *model.Network { return net }, func() []int { return family.symmetries(net) })
		}
		return err
	default:
		if _, err := firstOf(class, family, 1); err != nil {
			return err
		}
		if s.n > family.largest() {
			return tooMany(family, s.n)
		}
		directed := family == StronglyConnected
		for _, m := range enumerate(family, s.n) {
			build := func() *model.Network { return mustBuild(FromEdges(m.n, directed, m.edges(directed))) }
			s.add(sync.OnceValue(build), m.symmetries)
		}
		return nil
	}
}

func (s *Space) add(network func() *model.Network, symmetries func() []int) {
	if s.pool == 0 {
		symmetries = func() []int { return interchangeable(s.n, 0) } // That leaves one order.
	}
	parent := symmetries()
	s.shapes = append(s.shapes, shape{
		network: network, placements: newPlacements(parent), group: sync.OnceValue(func() *group { return newGroup(network(), parent) }),
	})
}

// shapeAt returns the number of the shape that holds an index, or of all shapes if none does.
func (s *Space) shapeAt(index uint64) int {
	return sort.Search(len(s.shapes), func(i int) bool { return s.shapes[i].end > index })
}

func (s *Space) varies() bool { return s.selection.Ports == AllPorts || s.selection.Weights.varies() }

// index gives each shape its range of indices.
func (s *Space) index() error {
	for i := range s.shapes {
		shape := &s.shapes[i]
		shape.variants, shape.weightings = big.NewInt(1), 1
		if s.varies() {
			net := shape.network()
			if links := len(net.Links()); links > maxVariedLinks {
				return fmt.Errorf("the port numberings or weights of a network with %d links are %w: the limit is %d",
					links, ErrTooLarge, maxVariedLinks)
			}
			weightings := countWeightings(net, s.selection.Weights)
			shape.variants = product(weightings, countNumberings(net, s.selection.Ports))
			shape.weightings = saturate(weightings)
		}
		shape.start = s.end
		s.end = plus(s.end, times(times(saturate(shape.variants), s.roots), times(s.sets, shape.placements.count)))
		shape.end = s.end
	}
	if s.end == huge && s.n > maxCountedSize {
		return fmt.Errorf("the set of all UID placements on %d nodes is %w; choose one, such as ascending or random",
			s.n, ErrTooLarge)
	}
	return nil
}

// Count returns the number of instances.
func (s *Space) Count() *big.Int { return new(big.Int).Set(s.count()) }

func (s *Space) exactCount() *big.Int {
	if s.end != huge {
		return new(big.Int).SetUint64(s.end)
	}
	sum := new(big.Int)
	for i := range s.shapes {
		sum.Add(sum, s.countOf(&s.shapes[i]))
	}
	return sum
}

func (s *Space) countOf(shape *shape) *big.Int {
	count := product(shape.variants, shape.placements.exactCount(), new(big.Int).SetUint64(s.roots))
	if s.pool > 0 {
		count.Mul(count, bigBinomial(s.uidChoice()))
	}
	return count
}
