package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
)

// MaxLinks is the most links that a network built by this package has. An undirected edge is two links.
const MaxLinks = 4_000_000

// Family names networks of every size. Except on rings, a node's ports lead to its neighbours in node order.
type Family string

// The families with one network of each size.
const (
	// Ring sends from position i to i+1. The ring of 1 sends to itself.
	Ring Family = "ring"
	// Biring is the two-way ring. Port 0 leads clockwise and arrives on port 1. The ring of 2 has two links each way.
	Biring Family = "biring"
	// Line joins position i to i+1.
	Line Family = "line"
	// Star joins position 0 to every other.
	Star Family = "star"
	// Complete joins every two nodes.
	Complete Family = "complete"
	// Grid is the most nearly square grid of exactly n nodes, numbered row by row. For a prime n it is a line.
	Grid Family = "grid"
	// Linkless has no links. It is the only family of [Components].
	Linkless Family = "linkless"
)

// The families with many networks of each size, of which a [Space] holds one per isomorphism class.
const (
	// Tree is every tree, up to 16 nodes.
	Tree Family = "tree"
	// Connected is every connected graph, up to 8 nodes.
	Connected Family = "connected"
	// StronglyConnected is every strongly connected digraph, up to 5 nodes.
	StronglyConnected Family = "strongly-connected"
)

// Families lists every family.
func Families() []Family {
	return []Family{Ring, Biring, Line, Star, Complete, Grid, Tree, Connected, StronglyConnected, Linkless}
}

// ParseFamily returns the family with the given name.
func ParseFamily(name string) (Family, error) { return parseWord("topology", name, Families()...) }

func parseWord[W ~string](what, text string, words ...W) (W, error) {
	if slices.Contains(words, W(text)) {
		return W(text), nil
	}
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return "", fmt.Errorf("unknown %s %q: choose from %s", what, text, strings.Join(names, ", "))
}

// Single reports whether the family has one network of each size, which [Family.Network] builds.
func (f Family) Single() bool { return f != Tree && f != Connected && f != StronglyConnected }

// Network builds the family's one network of n nodes, with unit weights.
func (f Family) Network(n int) (*model.Network, error) {
	if err := checkSize(n); err != nil {
		return nil, err
	}
	var edges []Edge
	switch f {
	case Ring, Biring:
		return model.NewNetwork(ringLayout(slices.Repeat([]model.Distance{model.Unit}, n), f == Ring))
	case Line:
		edges = gridEdges(n, n)
	case Grid:
		edges = gridEdges(n, n/gridRows(n))
	case Star:
		for leaf := 1; leaf < n; leaf++ {
			edges = append(edges, Edge{From: 0, To: leaf})
		}
	case Complete:
		if n*(n-1) > MaxLinks {
			return nil, fmt.Errorf("a complete graph of %d nodes has %d links, and the limit is %d",
				n, n*(n-1), MaxLinks)
		}
		for from := range n {
			for to := from + 1; to < n; to++ {
				edges = append(edges, Edge{From: from, To: to})
			}
		}
	case Linkless:
	case Tree, Connected, StronglyConnected:
		return nil, fmt.Errorf("the family %s has many networks of each size, not one", f)
	default:
		_, err := ParseFamily(string(f))
		return nil, err
	}
	return FromEdges(n, false, edges)
}

func checkSize(n int) error {
	if n < 1 || n > model.MaxNodes {
		return fmt.Errorf("a network has 1 to %d nodes, not %d", model.MaxNodes, n)
	}
	return nil
}

// ringLayout lays out a ring in which weights[i] belongs to the edge from position i to the next.
func ringLayout(weights []model.Distance, oneWay bool) model.Layout {
	n := len(weights)
	layout := model.Layout{Nodes: n, Directed: oneWay, Clockwise: make([]model.Port, n)}
	for node, weight := range weights {
		next, previous := (node+1)%n, (node+n-1)%n
		if oneWay {
			layout.Links = append(layout.Links, model.Link{From: node, To: next, Weight: weight})
			continue
		}
		layout.Links = append(layout.Links,
			model.Link{From: node, FromPort: 0, To: next, ToPort: 1, Weight: weight},
			model.Link{From: node, FromPort: 1, To: previous, ToPort: 0, Weight: weights[previous]})
	}
	return layout
}

func gridRows(n int) int {
	rows := 1
	for divisor := 2; divisor*divisor <= n; divisor++ {
		if n%divisor == 0 {
			rows = divisor
		}
	}
	return rows
}

func gridEdges(n, columns int) []Edge {
	var edges []Edge
	for node := range n {
		if (node+1)%columns != 0 {
			edges = append(edges, Edge{From: node, To: node + 1})
		}
		if node+columns < n {
			edges = append(edges, Edge{From: node, To: node + columns})
		}
	}
	return edges
}
