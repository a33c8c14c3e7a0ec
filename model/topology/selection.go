package topology

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
)

// Selection says which instances are wanted, at every size. [Selection.Resolve] gives the meaning of unset fields.
type Selection struct {
	Family Family
	// Networks, usually from a file, take the place of Family.
	Networks []*model.Network
	// Source names where Networks came from, for messages.
	Source  string
	UIDs    UIDs
	Ports   Ports
	Weights Weights
	Root    Root
	// Seed chooses the order of [Random] UIDs.
	Seed uint64
	_    struct{}
}

// Or fills the unset fields of s from defaults. Family, Networks and Source count as one field.
func (s Selection) Or(defaults Selection) Selection {
	if s.Family == "" && len(s.Networks) == 0 {
		s.Family, s.Networks, s.Source = defaults.Family, defaults.Networks, defaults.Source
	}
	s.UIDs, s.Ports = cmp.Or(s.UIDs, defaults.UIDs), cmp.Or(s.Ports, defaults.Ports)
	s.Weights, s.Root = cmp.Or(s.Weights, defaults.Weights), cmp.Or(s.Root, defaults.Root)
	s.Seed = cmp.Or(s.Seed, defaults.Seed)
	return s
}

// Resolve fills every unset field, for an algorithm of the given class and knowledge: the class's default family, all
// orders of UIDs, fixed ports, the networks' own weights, and the least UID as root.
//
// An algorithm that can read no UID gets one ascending placement instead. If it reads the root, and the network's
// nodes are not all alike, every node is then the root in turn, as it would be under all orders.
func (s Selection) Resolve(class Class, knows model.Knowledge) Selection {
	anonymous := s.UIDs.IsZero() && knows&(model.KnowsUID|model.KnowsNeighbourUIDs) == 0
	s = s.Or(Selection{
		Family: class.Default(), UIDs: AllOrders(), Ports: FixedPorts, Weights: FileWeights, Root: LeastRoot,
	})
	if anonymous {
		s.UIDs = Ascending()
		alike := len(s.Networks) == 0 && slices.Contains([]Family{Ring, Biring, Complete, Linkless}, s.Family)
		if knows.Has(model.KnowsRoot) && s.Root == LeastRoot && !alike {
			s.Root = AllRoots
		}
	}
	return s
}

// Sizes returns the sizes that Networks or a list of UIDs imply, in ascending order, and otherwise nil.
func (s Selection) Sizes() []int {
	var sizes []int
	for _, net := range s.Networks {
		sizes = append(sizes, net.Size())
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	if s.UIDs.kind == exactly && len(sizes) != 1 {
		return []int{strings.Count(s.UIDs.list, ",") + 1}
	}
	return sizes
}

// One returns a single instance of size n, quickly at any size: the first of [Selection.Space]. In the families with
// many networks that is the line, or for [StronglyConnected] the directed cycle.
func (s Selection) One(class Class, knows model.Knowledge, n int) (model.Instance, error) {
	s = s.Resolve(class, knows)
	uids, err := s.firstUIDs(n)
	if err != nil {
		return model.Instance{}, err
	}
	var net *model.Network
	switch {
	case len(s.Networks) > 0:
		var nets []*model.Network
		if nets, err = s.given(class, n); err == nil {
			net = nets[0]
		}
	case s.Family.Single():
		net, err = class.Network(s.Family, n)
	default:
		net, err = firstOf(class, s.Family, n)
	}
	if err != nil {
		return model.Instance{}, err
	}
	if s.Weights.varies() {
		net = variant(net, FixedPorts, 0, s.Weights, 0)
	}
	block := Block{UIDs: uids, rootUID: s.rootUID(uids)}
	return model.Instance{Network: net, UIDs: uids, Root: block.Root(uids)}, nil
}

// firstUIDs checks a resolved selection, and returns its first placement.
func (s Selection) firstUIDs(n int) ([]model.UID, error) {
	_, badPorts := ParsePorts(string(s.Ports))
	_, badWeights := ParseWeights(string(s.Weights))
	_, badRoot := ParseRoot(string(s.Root))
	uids, badUIDs := s.UIDs.first(n, s.Seed)
	if err := errors.Join(badPorts, badWeights, badRoot, badUIDs); err != nil {
		return nil, err
	}
	if root, named := s.Root.UID(); named && !slices.Contains(uids, root) {
		if k, _ := s.UIDs.Pool(n); int(root) > k {
			return nil, fmt.Errorf("the root is to have UID %d, but at n=%d no node has it", root, n)
		}
		uids[n-1] = root
	}
	return uids, nil
}

// rootUID returns the UID of the root among the given ones, or 0 if the root is chosen by position.
func (s Selection) rootUID(uids []model.UID) model.UID {
	if s.Root == LeastRoot {
		return slices.Min(uids)
	}
	uid, _ := s.Root.UID()
	return uid
}

// given returns those of Networks that have n nodes, as the class takes them.
func (s Selection) given(class Class, n int) ([]*model.Network, error) {
	var nets []*model.Network
	for i, net := range s.Networks {
		if net.Size() != n {
			continue
		}
		net, err := class.adapt(net)
		if err != nil && len(s.Networks) > 1 {
			err = fmt.Errorf("network %d: %w", i+1, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.source(), err)
		}
		if s.Weights != FileWeights && isWeighted(net) {
			net = variant(net, FixedPorts, 0, UnitWeights, 0)
		}
		nets = append(nets, net)
	}
	if nets == nil {
		return nil, fmt.Errorf("%s has no network of %d nodes, only of %s", s.source(), n,
			strings.Trim(fmt.Sprint(Selection{Networks: s.Networks}.Sizes()), "[]"))
	}
	return nets, nil
}

func (s Selection) source() string { return cmp.Or(s.Source, "the selection") }

func isWeighted(net *model.Network) bool {
	return slices.ContainsFunc(net.Links(), func(link model.Link) bool { return link.Weight != model.Unit })
}
