package bfs

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// reduction is a worker's space for applying its Reducer to one state.
type reduction struct {
	steps, taken []tables.Step
	// canonical holds the representatives of the steps' targets, and known says which have been found.
	canonical []uint32
	known     []bool
	key       []uint64
	// answers lists what Ample was told about the steps, for the journal. A replay gives them from script.
	answers, script []byte
	seen            func(step int) bool
}

// reduce is the operation that gives the steps that the Reducer keeps.
func (w *worker) reduce(state []uint64) (summary uint64, clean bool) {
	r := &w.reduction
	w.unpackAll(state, w.vector)
	steps, ended, err := w.evaluator.Successors(w.vector)
	r.steps, r.taken = steps, r.taken[:0]
	if err == nil {
		err = kernel.Guard(w.guarded.choose)
	}
	return w.pack(tables.None, w.e.everySlot, r.taken, !ended || err != nil), w.inspect(state, steps, err)
}

func (w *worker) choose() {
	r := &w.reduction
	r.known = append(r.known[:0], make([]bool, len(r.steps))...)
	r.canonical = slices.Grow(r.canonical[:0], len(r.steps)*len(w.vector))
	if w.reducer.Stale != nil {
		w.reducer.Stale.Record(w.vector, r.steps)
	}
	var ample []int
	if w.reducer.Ample != nil && !w.e.walkingBack {
		if r.seen == nil {
			r.seen = w.seen
		}
		ample = w.reducer.Ample(w.vector, r.steps, r.seen)
	}
	take := func(index int) {
		if !r.steps[index].Pruned {
			r.taken = append(r.taken, tables.Step{Label: r.steps[index].Label, To: w.target(index)})
		}
	}
	for _, index := range ample {
		take(index)
	}
	for index := 0; ample == nil && index < len(r.steps); index++ {
		take(index)
	}
}

// target returns the representative of the state that a step leads to.
func (w *worker) target(index int) tables.Vector {
	r, to := &w.reduction, w.reduction.steps[index].To
	if w.reducer.Symmetry == nil && w.reducer.Stale == nil {
		return to
	}
	canonical := r.canonical[index*len(to) : (index+1)*len(to)]
	if !r.known[index] {
		copy(canonical, to)
		w.represent(w.vector, canonical)
		r.known[index] = true
	}
	return canonical
}

func (w *worker) seen(index int) bool {
	r := &w.reduction
	if r.steps[index].Pruned {
		return true
	}
	var fits bool
	r.key, fits = w.appendDelta(r.key[:0], w.width, w.e.everySlot, w.zero, w.target(index))
	var answer byte
	if asked := len(r.answers); asked < len(r.script) {
		answer = r.script[asked]
	} else if fits && w.e.visited.Contains(r.key) {
		answer = 1
	}
	r.answers = append(r.answers, answer)
	return answer != 0
}
