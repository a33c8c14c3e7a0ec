package bfs

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// scout runs ahead of the levels, to take the local steps that they would come to late. A guess that such a step refutes
// then costs a short pass, not a whole one. It is a best-first width search (Lipovetzky and Geffner, 2017): it goes on only
// from states that show something new. It judges nothing, and what it drops commits no pass.
type scout struct {
	// seen holds pairs of values, for each pair of slots that offer looks at.
	seen []tables.Memo
	// open holds first the states that give a node a message it never had in that state, and then those with a new pair.
	open [2][]tables.Vector
	// expanded counts the states taken, and fruitful is the count when the first list last had one.
	expanded, fruitful uint64
	done               bool
}

// scoutBatch is how many states one operation takes, and scoutPrice how many packed transitions pay for one.
var scoutBatch, scoutPrice uint64 = 256, 1024

// sendScout lets the scout do a share of the work so far. It reports whether it has now finished, and refuted a guess.
func (e *Engine) sendScout() (finished, refuted bool) {
	w, perState := e.workers[0], scoutPrice
	if w.unpacked() {
		perState /= 8
	} else if w.reducer.Symmetry != nil {
		perState /= 4
	}
	if e.Doubt > 0 && !w.unpacked() && !w.reducer.Probes { // The pass now serves only to learn, at which the scout is better.
		perState = max(1, perState/doubtGrowth/2)
	}
	for !e.scout.done && !e.halted() {
		if (e.scout.expanded+scoutBatch)*perState > e.Wasted+e.transitions+e.pending {
			break
		}
		summary, _ := w.compute(opReduce.of(subjectScout), make([]uint64, w.width))
		finished, refuted = e.scout.done, refuted || summary != 0
	}
	return finished, refuted
}

// runScout takes a batch of states.
func (w *worker) runScout() (refuted bool) {
	e, s, stale := w.e, &w.e.scout, w.reducer.Stale
	stale.Scout(true)
	defer w.evaluator.Aside()()
	defer stale.Scout(false)
	if s.seen == nil {
		s.seen = make([]tables.Memo, 2*e.tables.Links()+e.tables.Nodes()*(e.tables.Nodes()+3)/2)
		_ = w.evaluator.Starts(func(step tables.Step) bool { w.offer(nil, step); return len(s.open[0]) < int(scoutBatch) })
	}
	for range scoutBatch {
		list := &s.open[1]
		if s.expanded++; len(s.open[0]) > 0 {
			list, s.fruitful = &s.open[0], s.expanded
		}
		if len(*list) == 0 || s.expanded > 2*s.fruitful+scoutBatch {
			*s = scout{done: true}
			break
		}
		from := (*list)[0]
		*list = (*list)[1:]
		steps, _, err := w.evaluator.Successors(from)
		if errors.Is(err, tables.ErrInterrupted) {
			panic(err)
		} else if err != nil { // If a run comes here, so will the search.
			continue
		}
		stale.Record(from, steps)
		refuted = stale.Learn() || refuted
		for _, step := range steps {
			w.offer(from, step)
		}
	}
	return refuted
}

// offer gives the scout the result of a step, if that shows something new.
func (w *worker) offer(from tables.Vector, step tables.Step) {
	if step.Pruned {
		return
	}
	t, s, v, rank := w.e.tables, &w.e.scout, step.To, len(w.e.scout.open)
	w.represent(from, v)
	show := func(worth, pair, process int, value uint32) {
		if _, added := s.seen[pair].At(v[process], value); added {
			rank = min(rank, worth)
			t.Charge(tables.MemoBytes)
		}
	}
	for link, ends := range t.Rules().Links {
		if queue := v[t.ChannelSlot(link)]; queue != 0 {
			for _, head := range t.Heads(link, queue) {
				show(0, 2*link, ends.To, head)
			}
			show(1, 2*link+1, ends.To, queue)
		}
	}
	pair := 2 * t.Links()
	for process := range t.Nodes() {
		for other := process; other <= t.ControlSlot(); other, pair = other+1, pair+1 {
			show(min(other-process, 1), pair, process, v[other])
		}
	}
	if rank < len(s.open) {
		s.open[rank] = append(s.open[rank], slices.Clone(v))
		t.Charge(4 * len(v))
	}
}
