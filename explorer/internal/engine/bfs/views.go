package bfs

import (
	"encoding/binary"

	"github.com/recount-checker/recount/model/kernel"
)

// viewClasses make a state's judgement reusable when the nodes' states, taken together, seldom repeat. They replace each
// node's state by the first one met that has the same views, a cluster of nodes at a time. No condition can tell the
// result from the state, so it serves as the key of what conditions say, and for nothing else.
type viewClasses struct {
	clusters []cache
	// first maps a position and its views to a state.
	first  map[string]uint32
	key    []byte
	states []uint64
}

// cluster divides the nodes, unless they have few enough bits to be judged as they are.
func (w *worker) cluster() {
	if w.viewClasses == nil && w.e.current.count < largeLevel {
		return
	}
	var clusters [][]int
	bits, total := clusterBits, 0
	for position := range w.e.tables.Nodes() {
		size := len(w.places[position])
		if size == 0 || len(w.judged.slots)+len(w.truths) == 0 {
			continue
		}
		if total, bits = total+size, bits+size; bits > clusterBits {
			clusters, bits = append(clusters, nil), size
		}
		clusters[len(clusters)-1] = append(clusters[len(clusters)-1], position)
	}
	if total <= clusterBits {
		return
	}
	if w.viewClasses == nil {
		w.viewClasses = &viewClasses{first: map[string]uint32{}}
	}
	w.viewClasses.clusters = nil
	for _, positions := range clusters {
		c := newCache(positions, w.width, 2*w.width)
		w.mask(positions, c.mask)
		w.viewClasses.clusters = append(w.viewClasses.clusters, c)
	}
}

// canonicalViews returns the loaded states with each node's state replaced by the representative of its class.
func (w *worker) canonicalViews() []uint64 {
	l := w.viewClasses
	if l == nil {
		return w.states
	}
	l.states = append(l.states[:0], w.states...)
	for i := range l.clusters {
		c := &l.clusters[i]
		for next := w.replace(c, l.states, 0); next*w.width < len(l.states); next = w.replace(c, l.states, next) {
			w.toRepresentatives(w.state(next), c.slots, c.store(w.state(next), w.cacheBytes))
		}
	}
	return l.states
}

// toRepresentatives writes the delta that replaces the states of some nodes.
func (w *worker) toRepresentatives(state []uint64, positions []int, delta []uint64) {
	l := w.viewClasses
	clear(delta)
	for _, position := range positions {
		if _, known := w.compute(opViews.of(position), state); !known {
			continue
		}
		l.key = binary.AppendUvarint(l.key[:0], uint64(position))
		for _, view := range w.views {
			l.key = binary.AppendUvarint(l.key, uint64(view))
		}
		if first, known := l.first[string(l.key)]; known {
			w.flip(delta, position, w.vector[position]^first)
		} else {
			const overhead = 48
			l.first[string(l.key)] = w.vector[position]
			w.e.tables.Charge(len(l.key) + overhead)
		}
	}
}

// findViews is the operation that leaves a node's views in w.views. A view that panics may be one that a premise
// guards, so the state then stands only for itself, and judging it decides.
func (w *worker) findViews(state []uint64, position int) (known bool) {
	w.unpack(state, w.e.everySlot[position:position+1], w.vector)
	return kernel.Guard(func() {
		w.views = w.evaluator.JudgedViews(w.views[:0], position, w.vector[position])
		for _, watch := range w.e.watches {
			w.views = append(w.views, w.evaluator.View(watch.Condition, position, w.vector[position]))
		}
	}) == nil
}
