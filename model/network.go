package model

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// MaxNodes is the size of the largest network.
const MaxNodes = 1_000_000

// Link is one directed connection between two ports. An undirected edge is two links. Nodes are positions from 0.
type Link struct {
	From     int      `json:"from"`
	FromPort Port     `json:"from_port"`
	To       int      `json:"to"`
	ToPort   Port     `json:"to_port"`
	Weight   Distance `json:"weight"`
}

// Layout describes a network to [NewNetwork]. Package topology builds the usual ones.
type Layout struct {
	Nodes int `json:"nodes"`
	// Directed is false when every link has a reverse of the same weight between the same two ports.
	Directed bool `json:"directed"`
	// Links may hold loops and parallel links. Each node's outgoing ports, and its incoming ones, count from 0.
	Links []Link `json:"links"`
	// Clockwise, on a ring only, gives each node's outgoing port to the next position.
	Clockwise []Port `json:"clockwise,omitempty"`
	// Names, if given, are the nodes' names in traces.
	Names []string `json:"names,omitempty"`
	// MissingWeight, if set, says which edge had no weight in a file where others had one. The weights are then all 1,
	// and an algorithm that reads them is refused.
	MissingWeight string `json:"-"`
	_             struct{}
}

// Network is an immutable directed multigraph with numbered ports. The slices that its methods return are shared:
// read them only, or use [Network.Copying].
type Network struct {
	layout   Layout
	out, in  [][]int
	diameter func() int
	copying  bool
}

// NewNetwork checks a layout and builds its network.
func NewNetwork(layout Layout) (*Network, error) {
	if layout.Nodes < 1 || layout.Nodes > MaxNodes {
		return nil, fmt.Errorf("a network has 1 to %d nodes, not %d", MaxNodes, layout.Nodes)
	}
	if len(layout.Names) != 0 && len(layout.Names) != layout.Nodes {
		return nil, fmt.Errorf("%d names for %d nodes", len(layout.Names), layout.Nodes)
	}
	layout.Links = append([]Link{}, layout.Links...)
	layout.Clockwise, layout.Names = slices.Clone(layout.Clockwise), slices.Clone(layout.Names)
	for _, link := range layout.Links {
		if min(link.From, link.To) < 0 || max(link.From, link.To) >= layout.Nodes {
			return nil, fmt.Errorf("link %d→%d leaves the network of %d nodes", link.From, link.To, layout.Nodes)
		}
		if link.Weight <= 0 || link.Weight > MaxWeight {
			return nil, fmt.Errorf("link %d→%d has weight %s: weights are positive and at most %s",
				link.From, link.To, link.Weight, MaxWeight)
		}
	}
	net := &Network{layout: layout}
	var err error
	if net.out, err = byPort(layout, func(l Link) (int, Port) { return l.From, l.FromPort }); err != nil {
		return nil, err
	}
	if net.in, err = byPort(layout, func(l Link) (int, Port) { return l.To, l.ToPort }); err != nil {
		return nil, err
	}
	if err = errors.Join(net.checkReverses(), net.checkRing()); err != nil {
		return nil, err
	}
	net.diameter = sync.OnceValue(net.measureDiameter)
	return net, nil
}

// byPort lists each node's links in the order of the ports at one end.
func byPort(layout Layout, end func(Link) (int, Port)) ([][]int, error) {
	links := make([][]int, layout.Nodes)
	for _, link := range layout.Links {
		node, _ := end(link)
		links[node] = append(links[node], -1)
	}
	for i, link := range layout.Links {
		node, port := end(link)
		if port < 0 || int(port) >= len(links[node]) || links[node][port] >= 0 {
			return nil, fmt.Errorf("node %d uses port %d twice, or skips a port before it", node, port)
		}
		links[node][port] = i
	}
	return links, nil
}

func (n *Network) checkReverses() error {
	if n.layout.Directed {
		return nil
	}
	for _, l := range n.layout.Links {
		reverse := Link{From: l.To, FromPort: l.ToPort, To: l.From, ToPort: l.FromPort, Weight: l.Weight}
		if back := n.out[l.To]; int(l.ToPort) >= len(back) || n.Link(back[l.ToPort]) != reverse {
			return fmt.Errorf("link %d→%d of an undirected network has no reverse", l.From, l.To)
		}
	}
	return nil
}

func (n *Network) checkRing() error {
	if !n.IsRing() {
		return nil
	}
	if len(n.layout.Clockwise) != n.Size() {
		return fmt.Errorf("%d clockwise ports for %d nodes", len(n.layout.Clockwise), n.Size())
	}
	degree := 2
	if n.Directed() {
		degree = 1
	}
	for node, port := range n.layout.Clockwise {
		if len(n.out[node]) != degree || port < 0 || int(port) >= degree ||
			n.Link(n.out[node][port]).To != (node+1)%n.Size() {
			return fmt.Errorf("not a ring: port %d of node %d is not its one way to the next position", port, node)
		}
	}
	return nil
}

// Copying returns the same network, with methods that return slices of the caller's own.
func (n *Network) Copying() *Network {
	if n == nil { // A check withholds the network to see whether a property reads it.
		return nil
	}
	same := *n
	same.copying = true
	return &same
}

func handOut[T any](n *Network, items []T) []T {
	if n.copying {
		return append([]T(nil), items...)
	}
	return items
}

// Layout returns the description that the network was built from.
func (n *Network) Layout() Layout {
	layout := n.layout
	layout.Links, layout.Clockwise, layout.Names = n.Links(), handOut(n, layout.Clockwise), handOut(n, layout.Names)
	return layout
}

// Size returns the number of nodes.
func (n *Network) Size() int { return n.layout.Nodes }

// Directed reports whether links run one way.
func (n *Network) Directed() bool { return n.layout.Directed }

// IsRing reports whether the network was laid out as a ring, in which position i precedes i+1 clockwise.
func (n *Network) IsRing() bool { return len(n.layout.Clockwise) > 0 }

// Links returns every link. Elsewhere, a link is named by its index in this slice.
func (n *Network) Links() []Link { return handOut(n, n.layout.Links) }

// Link returns the link with the given index.
func (n *Network) Link(index int) Link { return n.layout.Links[index] }

// Out returns the indices of a node's outgoing links, by port.
func (n *Network) Out(node int) []int { return handOut(n, n.out[node]) }

// In returns the indices of a node's incoming links, by port.
func (n *Network) In(node int) []int { return handOut(n, n.in[node]) }

// Hops returns the least number of links from a node to each node, or -1 where there is no path.
func (n *Network) Hops(from int) []int {
	hops := slices.Repeat([]int{-1}, n.Size())
	hops[from] = 0
	queue := append(make([]int, 0, n.Size()), from)
	for head := 0; head < len(queue); head++ {
		for _, link := range n.out[queue[head]] {
			if to := n.Link(link).To; hops[to] < 0 {
				hops[to] = hops[queue[head]] + 1
				queue = append(queue, to)
			}
		}
	}
	return hops
}

// Diameter returns the greatest number of hops between two nodes that have a path.
func (n *Network) Diameter() int { return n.diameter() }

// measureDiameter searches from as few nodes as it can. In an undirected network, a node d hops from one of
// eccentricity e has an eccentricity of at most e+d, so it needs no search unless that exceeds the diameter so far. The
// searches alternate between the periphery, which raises the diameter, and the centre, which lowers those bounds (Takes
// and Kosters, 2011).
func (n *Network) measureDiameter() (diameter int) {
	least, most := make([]int, n.Size()), slices.Repeat([]int{n.Size()}, n.Size())
	for from, central := 0, false; from >= 0; central = !central {
		hops := n.Hops(from)
		eccentricity := slices.Max(hops)
		diameter, most[from], from = max(diameter, eccentricity), 0, -1
		if n.IsRing() { // Every position is alike.
			break
		}
		for node, d := range hops {
			if d >= 0 && !n.Directed() {
				least[node], most[node] = max(least[node], d, eccentricity-d), min(most[node], eccentricity+d)
			}
			if most[node] > diameter && (from < 0 || central && least[node] < least[from] || !central && most[node] > most[from]) {
				from = node
			}
		}
	}
	return diameter
}
