package properties

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
)

func isTrue(b bool) bool { return b }

// Coverage claims that at a fixed point every node has a leader within area. Here and in the other properties of
// regions, distances are weighted and go round severed links.
func Coverage[X comparable](leads func(X) bool, area model.Distance) Property {
	return AtEnd("coverage", Nodes(leads, func(w World[bool]) error {
		routes := w.Routes(Paths{From: w.Where(isTrue), Within: area})
		for position := range w.Size() {
			if _, covered := routes[position]; !covered {
				return w.BlameAt(fmt.Sprintf("a node has no leader within %s", area), position)
			}
		}
		return nil
	})).Stating(fmt.Sprintf("at a fixed point, every node has a leader within %s", area))
}

// Separation claims that at a fixed point any two leaders are at least so far apart.
func Separation[X comparable](leads func(X) bool, least model.Distance) Property {
	return AtEnd("separation", Nodes(leads, func(w World[bool]) error {
		// The shortest path between two leaders crosses a link whose ends have different nearest leaders.
		routes := w.Routes(Paths{From: w.Where(isTrue)})
		for index, link := range w.instance().Network.Links() {
			near, reached := routes[link.From]
			far := routes[link.To]
			apart := near.Distance.Plus(link.Weight).Plus(far.Distance)
			if reached && !w.Severed(index) && near.Source != far.Source && apart < least {
				return w.BlameAt(fmt.Sprintf("two leaders are only %s apart", apart), near.Source, far.Source)
			}
		}
		return nil
	})).Stating(fmt.Sprintf("at a fixed point, leaders are at least %s apart", least))
}

// OneLeaderPerComponent is leader-elected for a field program: at a fixed point, each part of the network that hangs
// together has exactly one leader.
func OneLeaderPerComponent[X comparable](leads func(X) bool) Property {
	return AtEnd("leader-elected", Nodes(leads, func(w World[bool]) error {
		for _, component := range w.Components() {
			switch leaders := slices.DeleteFunc(slices.Clone(component), func(position int) bool { return !w.At(position) }); {
			case len(leaders) == 0:
				return w.BlameAt("nobody is leader", component...)
			case len(leaders) > 1:
				return w.BlameAt("there is more than one leader", leaders...)
			}
		}
		return nil
	})).Stating("at a fixed point, each component has exactly one leader")
}

// LeastUIDLeads is min-uid-elected for a field program: at a fixed point, the node with the least UID in each part
// of the network that hangs together is among the leaders.
func LeastUIDLeads[X comparable](leads func(X) bool) Property {
	return AtEnd("min-uid-elected", Nodes(leads, func(w World[bool]) error {
		uids := w.instance().UIDs
		for _, component := range w.Components() {
			if least := slices.MinFunc(component, func(a, b int) int { return cmp.Compare(uids[a], uids[b]) }); !w.At(least) {
				return w.BlameAt("the node with the least UID is not a leader", least)
			}
		}
		return nil
	})).Stating("at a fixed point, the least UID of each component is a leader")
}

// Membership is a node's place in a partition into clusters. A leader is a node that names itself.
type Membership struct {
	Leader model.UID
	// Distance is how far the node believes its leader to be.
	Distance model.Distance
	_        struct{}
}

// clusters lists the leaders' positions, and the members of each one's cluster. It fails if a node names one that is
// not a leader.
func clusters(w World[Membership]) (leaders []int, members map[int][]int, err error) {
	leading := map[model.UID]int{}
	for position, uid := range w.instance().UIDs {
		if w.At(position).Leader == uid {
			leading[uid] = position
		}
	}
	members = map[int][]int{}
	for position := range w.Size() {
		leader, exists := leading[w.At(position).Leader]
		if !exists {
			return nil, nil, w.BlameAt("a node is in a cluster that has no leader", position)
		}
		if members[leader] == nil {
			leaders = append(leaders, leader)
		}
		members[leader] = append(members[leader], position)
	}
	return leaders, members, nil
}

// ClustersConnected claims that at a fixed point each cluster contains its leader, and hangs together.
func ClustersConnected[X comparable](cluster func(X) model.UID) Property {
	view := func(export X) Membership { return Membership{Leader: cluster(export)} }
	return AtEnd("clusters-connected", Nodes(view, func(w World[Membership]) error {
		leaders, members, err := clusters(w)
		for _, leader := range leaders {
			inside := func(position int) bool { return w.At(position) == w.At(leader) }
			routes := w.Routes(Paths{From: []int{leader}, Through: inside})
			for _, member := range members[leader] {
				if _, reached := routes[member]; !reached {
					return w.BlameAt("a node cannot reach its leader within its cluster", member, leader)
				}
			}
		}
		return err
	})).Stating("at a fixed point, each cluster is connected and contains its leader")
}

// NearestLeader claims that at a fixed point each node names a leader than which none is nearer, and its distance.
func NearestLeader[X comparable](membership func(X) Membership) Property {
	return AtEnd("nearest-leader", Nodes(membership, func(w World[Membership]) error {
		leaders, members, err := clusters(w)
		nearest := w.Routes(Paths{From: leaders})
		for _, leader := range leaders {
			radius := model.Distance(1)
			for _, member := range members[leader] {
				radius = max(radius, nearest[member].Distance)
			}
			own := w.Routes(Paths{From: []int{leader}, Within: radius})
			for _, member := range members[leader] {
				switch route, reached := own[member]; {
				case !reached || route.Distance > nearest[member].Distance:
					return w.BlameAt("a node's leader is not its nearest", member, leader)
				case route.Distance != w.At(member).Distance:
					return w.BlameAt(fmt.Sprintf("a node puts its leader at %s, not %s", w.At(member).Distance, route.Distance), member)
				}
			}
		}
		return err
	})).Stating("at a fixed point, each node names a nearest leader and its distance")
}

// ExactDistances is shortest-paths for a gradient: at a fixed point, each node holds its distance to the nearest node
// at which the sensor is on, or [model.Infinite] if it can reach none.
func ExactDistances[X comparable](distance func(X) model.Distance, sensor string) Property {
	return AtEnd("shortest-paths", NodesAndSensors(distance, func(w World[model.Distance], sensing func(string) []int) error {
		routes := w.Routes(Paths{From: sensing(sensor)})
		for position := range w.Size() {
			right := model.Infinite
			if route, reached := routes[position]; reached {
				right = route.Distance
			}
			if w.At(position) != right {
				return w.BlameAt(fmt.Sprintf("a node holds the distance %s, not %s", w.At(position), right), position)
			}
		}
		return nil
	})).Stating("at a fixed point, each node holds its distance to the nearest source")
}
