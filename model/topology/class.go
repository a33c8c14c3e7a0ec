package topology

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Class is the set of networks that an algorithm supports.
type Class uint8

// The classes.
const (
	// Rings are one-way rings. The default family is [Ring].
	Rings Class = iota + 1
	// Birings are two-way rings. The default family is [Biring].
	Birings
	// Graphs are connected, undirected and simple. The default family is [Connected].
	Graphs
	// Digraphs are all strongly connected networks, undirected ones and rings included. The default family is
	// [Connected].
	Digraphs
	// Cliques are complete graphs. The default family is [Complete].
	Cliques
	// Components are nodes with no links, for shared-memory machines. The default family is [Linkless].
	Components
)

// String names the class in words.
func (c Class) String() string {
	switch c {
	case Rings:
		return "one-way rings"
	case Birings:
		return "two-way rings"
	case Graphs:
		return "connected undirected graphs"
	case Digraphs:
		return "strongly connected networks"
	case Cliques:
		return "complete graphs"
	case Components:
		return "components with no links"
	}
	return fmt.Sprintf("unknown class %d", uint8(c))
}

// Default returns the family that is checked when no other is asked for.
func (c Class) Default() Family {
	switch c {
	case Rings:
		return Ring
	case Birings:
		return Biring
	case Cliques:
		return Complete
	case Components:
		return Linkless
	default:
		return Connected
	}
}

// Admits returns nil if the network belongs to the class, and otherwise the reason why not.
func (c Class) Admits(net *model.Network) error {
	if err := c.objection(net); err != nil {
		return fmt.Errorf("the algorithm runs on %s, but %w", c, err)
	}
	return nil
}

func (c Class) objection(net *model.Network) error {
	if net == nil {
		return errors.New("there is no network")
	}
	switch c {
	case Rings, Birings:
		return notRing(net, c == Rings)
	case Graphs:
		return notGraph(net)
	case Digraphs:
		return notConnected(net)
	case Cliques:
		if err := notGraph(net); err != nil {
			return err
		}
		if n := net.Size(); len(net.Links()) != n*(n-1) {
			return fmt.Errorf("this network has %d of the %d possible edges", len(net.Links())/2, n*(n-1)/2)
		}
		return nil
	case Components:
		if len(net.Links()) > 0 {
			return errors.New("this network has links")
		}
		return nil
	}
	return errors.New("no network belongs to that")
}

func notRing(net *model.Network, oneWay bool) error {
	switch {
	case !net.IsRing():
		return errors.New("this network is not laid out as a ring")
	case oneWay && !net.Directed():
		return errors.New("this ring runs both ways (the one-way family is ring)")
	case !oneWay && net.Directed():
		return errors.New("this ring runs one way (the two-way family is biring)")
	}
	return nil
}

func notGraph(net *model.Network) error {
	switch {
	case net.Directed() && net.IsRing():
		return errors.New("this ring runs one way (the two-way family is biring)")
	case net.Directed():
		return errors.New("this network is directed")
	case !isSimple(net):
		return errors.New("this network has a loop or parallel edges")
	}
	return notConnected(net)
}

func isSimple(net *model.Network) bool {
	lastFrom := slices.Repeat([]int{-1}, net.Size())
	for node := range net.Size() {
		lastFrom[node] = node
		for _, link := range net.Out(node) {
			to := net.Link(link).To
			if lastFrom[to] == node {
				return false
			}
			lastFrom[to] = node
		}
	}
	return true
}

func notConnected(net *model.Network) error {
	from, to := 0, slices.Index(net.Hops(0), -1)
	if to < 0 && net.Directed() {
		from, to = slices.Index(reachesFirst(net), false), 0
	}
	if min(from, to) < 0 {
		return nil
	}
	kind := "disconnected"
	if net.Directed() {
		kind = "not strongly connected"
	}
	return fmt.Errorf("this network is %s: no path leads from %s to %s", kind, nodeName(net, from), nodeName(net, to))
}

// reachesFirst tells for each node whether a path leads from it to node 0.
func reachesFirst(net *model.Network) []bool {
	reaches := make([]bool, net.Size())
	reaches[0] = true
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		for _, link := range net.In(queue[0]) {
			if from := net.Link(link).From; !reaches[from] {
				reaches[from] = true
				queue = append(queue, from)
			}
		}
	}
	return reaches
}

func nodeName(net *model.Network, node int) string {
	if names := net.Layout().Names; len(names) > 0 {
		return fmt.Sprintf("node %q", names[node])
	}
	return fmt.Sprintf("node %d", node)
}

// Network returns the one network of a family with n nodes, as the class takes it: for [Graphs] and [Cliques] a
// [Biring] is the simple cycle, which has one edge at n=2 and none at n=1.
func (c Class) Network(family Family, n int) (*model.Network, error) {
	if (c == Graphs || c == Cliques) && family == Biring && n <= 2 {
		family = Line
	}
	net, err := family.Network(n)
	if err != nil {
		return nil, err
	}
	return net, c.Admits(net)
}

// adapt returns the network as the class takes it, or the reason why it cannot. For the ring classes, a network that
// is one cycle is laid out afresh in ring order from its first node, with its names and weights. An undirected cycle
// serves [Rings] too, in the direction of its first node's first port.
func (c Class) adapt(net *model.Network) (*model.Network, error) {
	if (c == Rings || c == Birings) && net != nil && c.objection(net) != nil {
		ring, err := asRing(net, c == Rings)
		if err != nil {
			return nil, fmt.Errorf("the algorithm runs on %s, but %w", c, err)
		}
		return ring, nil
	}
	return net, c.Admits(net)
}

func asRing(net *model.Network, oneWay bool) (*model.Network, error) {
	if net.Directed() && !oneWay {
		return nil, errors.New("this network is directed")
	}
	if err := notConnected(net); err != nil {
		return nil, err
	}
	n, degree := net.Size(), 2
	if net.Directed() {
		degree = 1
	}
	for node := range n {
		if got := len(net.Out(node)); got != degree && (n > 2 || got > degree) {
			return nil, fmt.Errorf("this network is not a ring: %d links leave %s, not %d",
				got, nodeName(net, node), degree)
		}
	}
	var names []string
	weights := slices.Repeat([]model.Distance{model.Unit}, n)
	node, port := 0, 0
	for position := range n {
		if all := net.Layout().Names; len(all) > 0 {
			names = append(names, all[node])
		}
		if out := net.Out(node); len(out) > 0 {
			link := net.Link(out[port%len(out)])
			weights[position], node, port = link.Weight, link.To, int(link.ToPort)+1
		}
	}
	layout := ringLayout(weights, oneWay)
	layout.Names = names
	return model.NewNetwork(layout)
}
