// Package kruskal orders edges so that the minimum spanning tree is unique, and claims that an algorithm builds that one.
package kruskal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
)

// Key names an edge and ranks it: by weight, and then by the UIDs of its ends. The zero value is no edge.
type Key struct {
	Weight    model.Distance
	Low, High model.UID
}

// KeyOf returns the key of the edge between two nodes.
func KeyOf(weight model.Distance, a, b model.UID) Key { return Key{weight, min(a, b), max(a, b)} }

// None reports whether k is no edge.
func (k Key) None() bool { return k == Key{} }

// Before reports whether k ranks strictly first. No edge ranks last.
func (k Key) Before(other Key) bool { return !k.None() && (other.None() || compare(k, other) < 0) }

// String gives the ends and the weight, as in "1-3:4.5".
func (k Key) String() string {
	if k.None() {
		return "none"
	}
	return fmt.Sprintf("%d-%d:%s", k.Low, k.High, k.Weight)
}

func compare(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Low, b.Low), cmp.Compare(a.High, b.High))
}

// SafeEdges claims that the ports which nodes have put in the tree always belong to the one tree that Kruskal's
// algorithm picks by key. Weights are multiplied by sign: 1 for the minimum spanning tree, and -1 for the maximum.
func SafeEdges[S comparable](branches func(S) model.Set[model.Port], sign model.Distance) properties.Property {
	return properties.Invariant("safe-edges", properties.Nodes(branches, func(w properties.World[model.Set[model.Port]]) error {
		for _, link := range rejected(w.Instance(), sign) {
			if w.At(link.From).Has(link.FromPort) || w.At(link.To).Has(link.ToPort) {
				return w.BlameAt("a chosen edge is not in the tree that Kruskal's algorithm picks", link.From, link.To)
			}
		}
		return nil
	})).Stating("every edge chosen is in the tree that Kruskal's algorithm picks by (weight, smaller UID, larger UID)")
}

// rejected returns one link of each edge that Kruskal's algorithm leaves out.
func rejected(instance model.Instance, sign model.Distance) []model.Link {
	edges := slices.DeleteFunc(slices.Clone(instance.Network.Links()), func(l model.Link) bool { return l.From > l.To })
	key := func(l model.Link) Key { return KeyOf(sign*l.Weight, instance.UIDs[l.From], instance.UIDs[l.To]) }
	slices.SortFunc(edges, func(a, b model.Link) int { return compare(key(a), key(b)) })
	forest := make([]int, len(instance.UIDs))
	for node := range forest {
		forest[node] = node
	}
	find := func(node int) int {
		for ; forest[node] != node; node = forest[node] {
			forest[node] = forest[forest[node]]
		}
		return node
	}
	left := edges[:0]
	for _, edge := range edges {
		if from, to := find(edge.From), find(edge.To); from == to {
			left = append(left, edge)
		} else {
			forest[from] = to
		}
	}
	return left
}
