package topology

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
)

// largest returns the greatest size at which a family of many networks is listed.
func (f Family) largest() int {
	return map[Family]int{Tree: 16, Connected: 8, StronglyConnected: 5}[f]
}

// firstOf returns the first network of a family of many, if the class admits the whole family.
func firstOf(class Class, family Family, n int) (*model.Network, error) {
	if class != Digraphs && (class != Graphs || family == StronglyConnected) {
		return nil, fmt.Errorf("the algorithm runs on %s, but the family %s has other networks", class, family)
	}
	return FromEdges(n, family == StronglyConnected, firstEdges(family, n))
}

func firstEdges(family Family, n int) []Edge {
	edges := gridEdges(n, n)
	if family == StronglyConnected && n > 1 {
		edges = append(edges, Edge{From: n - 1, To: 0})
	}
	return edges
}

// enumerate lists a family's networks of n nodes, one per isomorphism class, those with fewest links first.
//
// It grows them a node at a time. That misses none: a tree has a leaf, a connected graph has a node without which it
// stays connected, and for digraphs all smaller ones are grown, connected or not.
func enumerate(family Family, n int) []*matrix {
	level := []*matrix{newMatrix(1)}
	level[0].colour()
	for size := 2; size <= n; size++ {
		found := distinct{byHash: map[uint64][]*matrix{}}
		if size == n {
			found.add(matrixOf(n, family == StronglyConnected, firstEdges(family, n)))
		}
		ways := attachments(family, size-1)
		for _, smaller := range level {
			for _, way := range ways {
				if grown := smaller.grow(way); size < n || family != StronglyConnected || grown.isStrong() {
					found.add(grown)
				}
			}
		}
		level = found.list
	}
	byLinks := make([][]*matrix, n*n)
	for _, m := range level {
		links := len(m.edges(true))
		byLinks[links] = append(byLinks[links], m)
	}
	return slices.Concat(byLinks...)
}

// attachment holds the nodes that a new node sends to and hears from, as bit sets.
type attachment struct{ out, in uint }

func attachments(family Family, nodes int) []attachment {
	var ways []attachment
	switch family {
	case Tree:
		for node := range nodes {
			ways = append(ways, attachment{1 << node, 1 << node})
		}
	case Connected:
		for set := uint(1); set < 1<<nodes; set++ {
			ways = append(ways, attachment{set, set})
		}
	default:
		for sets := range uint(1) << (2 * nodes) {
			ways = append(ways, attachment{sets >> nodes, sets & (1<<nodes - 1)})
		}
	}
	return ways
}

// distinct collects networks that are not isomorphic.
type distinct struct {
	list   []*matrix
	byHash map[uint64][]*matrix
}

func (d *distinct) add(m *matrix) {
	if hash := m.colour(); !slices.ContainsFunc(d.byHash[hash], m.isomorphic) {
		d.list, d.byHash[hash] = append(d.list, m), append(d.byHash[hash], m)
	}
}

func matrixOf(n int, directed bool, edges []Edge) *matrix {
	m := newMatrix(n)
	for _, edge := range edges {
		m.weights[edge.From*n+edge.To] = model.Unit
		if !directed {
			m.weights[edge.To*n+edge.From] = model.Unit
		}
	}
	return m
}

func (m *matrix) grow(way attachment) *matrix {
	grown := newMatrix(m.n + 1)
	for node := range m.n {
		copy(grown.weights[node*grown.n:], m.weights[node*m.n:][:m.n])
		grown.weights[m.n*grown.n+node] = model.Distance(way.out>>node&1) * model.Unit
		grown.weights[node*grown.n+m.n] = model.Distance(way.in>>node&1) * model.Unit
	}
	return grown
}

func (m *matrix) isStrong() bool {
	reached, reaching := 1, 1
	for range m.n - 1 {
		for from := range m.n {
			for to := range m.n {
				if m.at(from, to) != 0 {
					reached |= (reached >> from & 1) << to
					reaching |= (reaching >> to & 1) << from
				}
			}
		}
	}
	return reached&reaching == 1<<m.n-1
}

func (m *matrix) edges(directed bool) []Edge {
	edges := make([]Edge, 0, 4*m.n)
	for from := range m.n {
		for to, weight := range m.weights[from*m.n:][:m.n] {
			if weight != 0 && (directed || from < to) {
				edges = append(edges, Edge{From: from, To: to, Weight: weight})
			}
		}
	}
	return edges
}

// ErrTooLarge is wrapped by the error for a [Space] that is too large to list. The message gives its size.
var ErrTooLarge = errors.New("too large to list")

func tooMany(family Family, n int) error {
	const countable = 100
	size := "more than 10^190"
	if n <= countable {
		size = labelled(family, n).String()
	}
	if digits := len(size); digits > 30 {
		size = fmt.Sprintf("about %c.%se%d", size[0], size[1:3], digits-1)
	}
	return fmt.Errorf("the family %s is %w beyond n=%d: at n=%d it has %s labelled networks; "+
		"choose a smaller n, a family of one shape, a file of graphs, or sampling",
		family, ErrTooLarge, family.largest(), n, size)
}
