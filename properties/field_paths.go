package properties

import (
	"cmp"
	"container/heap"

	"github.com/recount-checker/recount/model"
)

// Route is the shortest way to a node from a set of sources.
type Route struct {
	// Source is the position of the nearest source, of several the one with the least UID.
	Source   int
	Distance model.Distance
	_        struct{}
}

// Paths asks for shortest paths over the links that are not severed.
type Paths struct {
	// From holds the positions of the sources.
	From []int
	// Within, if positive, leaves out the nodes that are further away, and spares the work of reaching them.
	Within model.Distance
	// Through, if set, says which other nodes a path may enter.
	Through func(position int) bool
	// Hops counts every link as [model.Unit].
	Hops bool
	_    struct{}
}

// Routes returns the route to each node that the paths reach, by position.
func (w World[V]) Routes(paths Paths) map[int]Route {
	instance := w.instance()
	limit := cmp.Or(paths.Within, model.Infinite)
	routes := map[int]Route{}
	frontier := &arrivals{uids: instance.UIDs}
	for _, source := range paths.From {
		heap.Push(frontier, arrival{source, Route{Source: source}})
	}
	for frontier.Len() > 0 {
		next := heap.Pop(frontier).(arrival)
		if _, reached := routes[next.at]; reached {
			continue
		}
		routes[next.at] = next.Route
		for _, index := range instance.Network.Out(next.at) {
			link := instance.Network.Link(index)
			if paths.Hops {
				link.Weight = model.Unit
			}
			_, reached := routes[link.To]
			onward := Route{Source: next.Source, Distance: next.Distance.Plus(link.Weight)}
			if !reached && onward.Distance <= limit && !w.Severed(index) && (paths.Through == nil || paths.Through(link.To)) {
				heap.Push(frontier, arrival{link.To, onward})
			}
		}
	}
	return routes
}

// Where lists the positions of the nodes whose view satisfies keep.
func (w World[V]) Where(keep func(V) bool) []int {
	var kept []int
	for position := range w.Size() {
		if keep(w.At(position)) {
			kept = append(kept, position)
		}
	}
	return kept
}

type arrival struct {
	at int
	Route
}

// arrivals is a heap, least distance first and then least UID of the source.
type arrivals struct {
	uids  []model.UID
	items []arrival
}

func (h *arrivals) Len() int      { return len(h.items) }
func (h *arrivals) Swap(i, j int) { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *arrivals) Push(item any) { h.items = append(h.items, item.(arrival)) }

func (h *arrivals) Less(i, j int) bool {
	a, b := h.items[i], h.items[j]
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(h.uids[a.Source], h.uids[b.Source])) < 0
}

func (h *arrivals) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	return last
}

// Components lists the positions in each part of the network that hangs together, in order of their first node.
func (w World[V]) Components() [][]int {
	var components [][]int
	number := make([]int, w.Size())
	for position := range w.Size() {
		if number[position] == 0 {
			components = append(components, nil)
			unseen := func(other int) bool { return number[other] == 0 }
			for member := range w.Routes(Paths{From: []int{position}, Through: unseen}) {
				number[member] = len(components)
			}
		}
		components[number[position]-1] = append(components[number[position]-1], position)
	}
	return components
}
