package bfs

import (
	"cmp"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// Stale is one worker's access to a guess, which all share, of the messages that their receivers ignore for good. The
// guess rests on the steps taken so far, and changes only between levels.
//
// A message that was wrongly dropped is as good as lost, so a pass of the search in which that has happened shows
// nothing. It goes on for a while, only to learn, and then the search starts again.
type Stale interface {
	// Record takes note of the steps from a state.
	Record(from tables.Vector, steps []tables.Step)
	// Keep returns what is left of a link's queue. It reads only that, the receiver's cell and the control cell.
	Keep(link int, v tables.Vector) uint32
	// Learn brings the guess up to date, and reports whether a message was wrongly dropped.
	Learn() (refuted bool)
	// Dropped reports whether this pass has dropped a message.
	Dropped() bool
	// Forget begins a pass, in which nothing has been dropped.
	Forget()
	// Scout says whether what is dropped from now on is no part of the pass.
	Scout(on bool)
}

// The subjects of opReduce other than 0. They are operations so that the journal has them in their place.
const (
	subjectLearn = 1 + iota
	subjectRestart
	subjectScout
	// subjectFirst is that of dropping from the first link or, under symmetry, of renaming a successor of the first group.
	subjectFirst
)

// learning is how far the passes have come.
type learning struct {
	// Doubt is the number of states at which this pass was first refuted, or 0.
	Doubt uint64
	// Sure is the number of levels that some pass covered before it was refuted.
	Sure int
	// Wasted counts the transitions of the earlier passes, and Passes those.
	Wasted  uint64
	Passes  int
	Weighed uint64
	// Idle says that a packed search has stopped looking for stale messages, having found none.
	Idle bool
}

// doubtGrowth is by how much a refuted pass may grow. Going on finds the later refutations at less cost than a pass for
// each would, but what follows from a lost message need not be finite.
const doubtGrowth = 64

// patience is how many transitions a thrifty search waits for a stale message.
var patience uint64 = 1 << 21

// explore runs passes until one is not refuted.
func (e *Engine) explore() reason {
	for {
		why := e.pass()
		if e.Doubt == 0 || why < complete {
			return why
		} else if e.workers[0].reducer.Probes && (why == tooManyStates || why == deepEnough) {
			e.Sure = e.depth + 1
			return why
		}
		e.Wasted, e.Passes, e.Doubt = e.Wasted+e.transitions+e.pending, e.Passes+1, 0
		e.startOver(history{budget: e.history.budget})
		if e.workers[0].compute(opReduce.of(subjectRestart), make([]uint64, e.workers[0].width)); e.halted() {
			return reason(e.halt.Load())
		}
		if err := e.listStarts(); err != nil { // They were listed before, so the code is impure, which Recheck reports.
			e.journal.err = err
			return complete
		}
	}
}

// learn follows a level. It reports whether the pass should be given up.
func (e *Engine) learn() bool {
	w := e.workers[0]
	if w.reducer.Stale == nil || e.retracing || e.Idle {
		return false
	}
	summary, _ := w.compute(opReduce.of(subjectLearn), make([]uint64, w.width))
	if summary != 0 && e.Doubt == 0 {
		e.Doubt = e.visited.Len()
	} else if e.Doubt == 0 && !w.cutShort {
		e.Sure = max(e.Sure, e.depth+1)
	}
	// A search that is about to end is better off not knowing what lies beyond.
	if e.lastLevel.Load() || e.later != nil || e.next.count+e.waiting.count == 0 {
		return false
	}
	onlyDrops := !w.unpacked() && w.reducer.Symmetry == nil
	if e.Idle = e.request.Thrifty && onlyDrops && e.transitions > patience && e.Wasted == 0 && !w.reducer.Stale.Dropped(); e.Idle {
		return false
	}
	scouted, refuted := e.sendScout()
	if refuted && e.Doubt == 0 {
		e.Doubt = e.visited.Len()
	}
	return e.Doubt > 0 && !e.halted() && (scouted || e.visited.Len() >= doubtGrowth*e.Doubt)
}

// revise is the operation of every subject that concerns stale messages.
func (w *worker) revise(subject int, state []uint64) (summary uint64) {
	stale := w.reducer.Stale
	err := kernel.Guard(func() {
		switch subject {
		case subjectLearn, subjectScout:
			if subject == subjectLearn && stale.Learn() || subject == subjectScout && w.runScout() {
				summary = 1
				w.e.guesses++
			}
		case subjectRestart:
			stale.Forget()
			w.e.tables.ForgetCoverage()
			w.e.passes++
			_ = w.starts(func(tables.Vector) bool { return true }) // Listing them again reports an error.
			w.evaluator.Order()
		default:
			link := subject - subjectFirst
			w.unpack(state, w.dropping.caches[link].slots, w.vector)
			summary = uint64(stale.Keep(link, w.vector))
		}
	})
	w.cutShort = err != nil
	return summary
}

// dropping is a worker's space for dropping stale messages from packed states.
type dropping struct {
	// caches holds for each link the deltas that do it.
	caches []cache
	// near lists, by group, the links on which its steps can make a message stale. Group is the one at hand.
	near  [][]int
	group int
	// masked is the number of bits that the masks know of, and guesses the engine's count when the caches were made.
	masked, guesses int
}

func (w *worker) makeDropCaches() {
	t := w.e.tables
	w.dropping = dropping{near: w.dropping.near, guesses: w.e.guesses}
	if w.reducer.Stale == nil || w.unpacked() {
		return
	}
	d, rules := &w.dropping, t.Rules()
	for link, ends := range rules.Links {
		slots := []int{ends.To, t.ChannelSlot(link)}
		if rules.Sleepers {
			slots = append(slots, t.ControlSlot())
		}
		d.caches = append(d.caches, newCache(slots, w.width, 2*w.width))
	}
	for _, group := range t.Groups()[len(d.near):] {
		var near []int
		for link := range d.caches {
			if slices.ContainsFunc(d.caches[link].slots, func(slot int) bool { return slices.Contains(group.Slots, slot) }) {
				near = append(near, link)
			}
		}
		d.near = append(d.near, near)
	}
}

// settle turns the successors that were added since it last ran into the states that the search keeps for them.
func (w *worker) settle() {
	switch {
	case w.unpacked():
	case w.reducer.Symmetry != nil:
		w.renamePacked()
	case w.reducer.Stale != nil && !w.e.Idle:
		w.dropPacked()
	}
}

// dropPacked drops the stale messages of the successors that were added since it last ran. If it cannot, the level is to
// be expanded again, and it drops the successors.
func (w *worker) dropPacked() {
	d, states := &w.dropping, w.out.words[w.out.settled:]
	w.out.settled = len(w.out.words)
	for _, link := range d.near[d.group] {
		// Unlike the states of a level, their successors may have bits that were added during it.
		for i := 0; d.masked != w.bits && i < len(d.caches); i++ {
			w.mask(d.caches[i].slots, d.caches[i].mask)
		}
		d.masked = w.bits
		c := &d.caches[link]
		for next := w.replace(c, states, 0); next*w.width < len(states); next = w.replace(c, states, next) {
			state, slot := states[next*w.width:][:w.width], c.slots[1]
			kept, _ := w.compute(opReduce.of(subjectFirst+link), state)
			delta := c.store(state, w.cacheBytes)
			clear(delta)
			if !w.cutShort && !w.flip(delta, slot, w.vector[slot]^uint32(kept)) {
				w.e.stop(tooNarrow)
			} else if !w.cutShort {
				continue
			}
			c.reset(firstEntries)
			w.out.clear()
			return
		}
	}
}

// drop drops the stale messages of a state, in what differs from another that has none. That may be nil.
func (w *worker) drop(from, to tables.Vector) {
	t := w.e.tables
	first, links := t.ChannelSlot(0), t.Rules().Links
	every := from == nil || from[t.ControlSlot()] != to[t.ControlSlot()]
	for link, queue := range to[first:] {
		if queue != 0 && (every || queue != from[first+link] || to[links[link].To] != from[links[link].To]) {
			to[first+link] = w.reducer.Stale.Keep(link, to)
		}
	}
}

// represent replaces the result of a step by the state that the search keeps for it.
func (w *worker) represent(from, to tables.Vector) {
	if w.reducer.Stale != nil && !w.e.Idle {
		w.drop(from, to)
	}
	if w.reducer.Symmetry != nil {
		w.reducer.Symmetry.Canonical(to)
	}
}

// putBack returns the run through a path of the reduced graph. It delivers a stale message when that stands in the way
// of a step, and with drain all that are left at the end.
func (e *Engine) putBack(length int, wanted func(taken int, step tables.Step) bool, drain bool) (kernel.Run, error) {
	w := e.workers[0]
	var indices []int
	// at is the real state, and reduced the same without its stale messages.
	var at, reduced tables.Vector
	var failure error
	find := func(from tables.Vector, matches func(tables.Step) bool) (found tables.Step, index int) {
		if failure == nil {
			failure = e.EachStep(from, func(step tables.Step) bool {
				if !step.Pruned && matches(step) {
					found, found.To = step, slices.Clone(step.To)
					return false
				}
				index++
				return true
			})
		}
		return found, index
	}
	take := func(from tables.Vector, matches func(tables.Step) bool) bool {
		step, index := find(from, matches)
		if step.Label != nil {
			indices, at, reduced = append(indices, index), step.To, slices.Clone(step.To)
			failure = kernel.Guard(func() { w.drop(nil, reduced) })
			w.evaluator.Commit()
		}
		return step.Label != nil
	}
	deliverStale := func(link int) bool {
		return take(at, func(step tables.Step) bool {
			if step.Takes == tables.None || link != tables.None && step.Takes != link || !step.Forced || len(step.Sent) > 0 {
				return false
			}
			copy(w.vector, step.To)
			w.drop(nil, w.vector)
			return slices.Equal(w.vector, reduced)
		})
	}
	lost := !take(nil, func(step tables.Step) bool { return wanted(0, step) })
	for taken := 1; taken < length && !lost; taken++ {
		next, _ := find(reduced, func(step tables.Step) bool { return wanted(taken, step) })
		for !lost && !take(at, func(step tables.Step) bool { return step.Label == next.Label }) {
			lost = next.Label == nil || !deliverStale(next.Takes)
		}
	}
	if lost {
		return kernel.Run{}, cmp.Or[error](failure, errLostTrack)
	}
	for drain && !slices.Equal(at, reduced) && deliverStale(tables.None) {
		continue
	}
	return e.Retake(len(indices), func(taken, index int, _ tables.Step) bool { return index == indices[taken] })
}
