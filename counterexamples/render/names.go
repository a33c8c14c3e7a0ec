package render

import (
	"fmt"
	"strings"

	"github.com/recount-checker/recount/model"
)

// mostListed is the length at which a list within a sentence is cut short.
const mostListed = 12

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func list[T any](items []T, name func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), mostListed)] {
		names = append(names, name(item))
	}
	if more := len(items) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// title names a lane.
func (s *Story) title(position int) string {
	if position == Shared {
		return s.Label(position)
	}
	return "node " + s.labels[position]
}

func (s *Story) nodeList(positions []int) string {
	if len(positions) == 1 {
		return s.title(positions[0])
	}
	return "nodes " + list(positions, s.Label)
}

func (s *Story) arrow(link int) string {
	l := s.network.Link(link)
	return s.labels[l.From] + "→" + s.labels[l.To]
}

// linkList names an undirected edge once, though it is two links.
func (s *Story) linkList(indices []int) string {
	var edges []model.Link
	for _, index := range indices {
		if link := s.network.Link(index); s.network.Directed() || link.From <= link.To {
			edges = append(edges, link)
		}
	}
	return list(edges, func(link model.Link) string {
		joint, weight := "–", ""
		if s.network.Directed() {
			joint = "→"
		}
		if link.Weight != model.Unit {
			weight = " (" + link.Weight.String() + ")"
		}
		return s.labels[link.From] + joint + s.labels[link.To] + weight
	})
}
