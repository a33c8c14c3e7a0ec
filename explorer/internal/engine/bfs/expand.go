package bfs

import "slices"

// read returns a chunk's states at the current width.
func (w *worker) read(c chunk) []uint64 {
	if c.width == w.width {
		return c.words
	}
	w.widened = w.widened[:0]
	for state := range slices.Chunk(c.words, c.width) {
		w.widened = append(append(w.widened, state...), make([]uint64, w.width-c.width)...)
	}
	return w.widened
}

func (w *worker) state(index int) []uint64 { return w.states[index*w.width:][:w.width] }

// visit judges the states of a chunk, and delivers their successors.
func (w *worker) visit(c chunk) {
	states := w.read(c)
	if w.e.Doubt > 0 { // Steps need not commute once the guess has changed.
		c.arrivals = nil
	}
	w.load(states, c.arrivals)
	w.test(&w.judged, opJudge, w.canonicalViews())
	w.expand()
	w.flush()
	for i, summary := range w.busy[:len(states)/w.width] {
		if summary&summaryBusy == 0 {
			w.compute(opJudgeEnd, w.state(i))
		}
	}
}

func (w *worker) load(states []uint64, arrivals []uint8) {
	count := len(states) / w.width
	w.states, w.chosen = states, slices.Grow(w.chosen[:0], count)
	clear(w.busy[:count])
	clear(w.arrivals[copy(w.arrivals[:], arrivals):count])
}

// test returns the states that pass a test, which is cached by their keys.
func (w *worker) test(c *cache, op operation, keys []uint64) []uint16 {
	chosen := w.chosen[:0]
	for next := 0; ; next++ {
		if !w.evaluator.Fleeting || next%fleetingRun == 0 {
			next, chosen = w.sift(c, keys, next, chosen)
		}
		if next*w.width == len(w.states) {
			return chosen
		}
		passes, reusable := w.compute(op, w.state(next))
		if reusable {
			c.store(keys[next*w.width:][:w.width], w.cacheBytes)[0] = passes
		}
		if passes != 0 {
			chosen = append(chosen, uint16(next))
		}
	}
}

// expand delivers the successors of the loaded states, but for those that are left to flush.
func (w *worker) expand() {
	count := len(w.states) / w.width
	for i := 0; w.unpacked() && i < count && !w.e.Interrupted(); i++ {
		summary, _ := w.compute(opReduce, w.state(i))
		w.emitComputed(i, summary)
	}
	for index, group := range w.e.tables.Groups()[:len(w.groups)] {
		caches, chosen := &w.groups[index], everyState[:count]
		switch {
		case group.Quiet:
			chosen = w.sieve(w.states, w.channels, 1, w.chosen)
		case group.Open != nil:
			chosen = w.test(&caches.gate, opGate.of(index), w.states)
		case group.Gate != nil:
			chosen = w.sieve(w.states, caches.gate.mask, 0, w.chosen)
		}
		w.dropping.group, w.needless = index, w.commuting.of(index)
		w.expandGroup(index, chosen)
		w.settle()
	}
	// A state that was passed over must not be taken for an end.
	if w.e.halted() {
		for i := range count {
			w.busy[i] = summaryBusy
		}
	}
}

// fleetingRun is how many states in a row may pass a cache by.
const fleetingRun = 32

func (w *worker) followGroup(index int, chosen []uint16) {
	g := &w.groups[index]
	g.lookups += len(chosen)
	for len(chosen) > 0 {
		if len(w.out.words) >= flushWords {
			w.flush()
		}
		w.out.reserve(inlineDeltas*(len(chosen)+1), w.width)
		chosen = chosen[w.apply(&g.steps, &w.expansion, chosen):]
		for _, item := range w.wanted[:w.spilled] {
			where := g.steps.words[int(item/chunkWords)+w.width+1]
			w.emit(int(item%chunkWords), &g.steps.spill, int(where>>32), int(uint32(where)))
		}
		if len(chosen) == 0 || w.e.Interrupted() {
			return
		}
		// After steps that were not worth remembering, the next are not in the cache either.
		for more := true; more; more = w.evaluator.Fleeting && len(chosen)%fleetingRun != 0 {
			w.miss(index, int(chosen[0]))
			chosen = chosen[1:]
		}
	}
}

// miss asks the tables for a group's steps from a state.
func (w *worker) miss(group, index int) {
	w.countMiss(group)
	g, state := &w.groups[group], w.state(index)
	var summary uint64
	var reusable bool
	if g.aside == nil {
		summary, reusable = w.compute(opSteps.of(group), state)
	} else {
		summary, reusable = w.factoredSteps(group, state)
	}
	// A key that is the whole state never comes up again.
	if reusable && len(g.steps.slots) < len(w.vector) && 8*len(w.deltas.words) <= workerCacheBytes {
		g.steps.storeSteps(state, summary, &w.deltas, g.mostBytes)
	}
	w.emitComputed(index, summary)
}

func (w *worker) emitComputed(index int, summary uint64) {
	w.busy[index] |= uint8(summary)
	w.transitions += summary >> 32
	w.emit(index, &w.deltas, 0, len(w.deltas.footprints))
}

// emit does for some deltas of one state what follow does.
func (w *worker) emit(index int, deltas *steps, first, count int) {
	state, needless := w.state(index), &w.needless[w.arrivals[index]]
next:
	for i := first; i < first+count; i++ {
		if needless[deltas.footprints[i]] != 0 {
			continue
		}
		start := len(w.out.words)
		words := slices.Grow(w.out.words, len(state))[:start+len(state)]
		successor, delta := words[start:][:len(state)], deltas.words[i*len(state):][:len(state)]
		for j, word := range state {
			successor[j] = word ^ delta[j]
		}
		for j := 0; len(deltas.edits) > 0 && j < len(deltas.edits[i]); j++ {
			if !w.applyEdit(deltas.edits[i][j], state, successor) {
				continue next
			}
		}
		if w.out.words, w.out.footprints = words, append(w.out.footprints, deltas.footprints[i]); start >= 2*flushWords {
			if w.flush(); w.e.Interrupted() {
				return
			}
		}
	}
}

func (w *worker) flush() {
	if w.settle(); len(w.out.words) > 0 {
		w.deliver()
		w.out.clear()
	}
}

// enqueue puts the successors that are new in the next level. Under partial order the visited set must stand still
// until the level is done, so they wait.
func (w *worker) enqueue() {
	switch e := w.e; {
	case e.lastLevel.Load():
	case w.reducer.Ample != nil:
		e.pool.push(&w.next, w.out.words, w.out.footprints, w.width)
	default:
		w.admit()
	}
}

// admit empties w.out into the visited set and the next level.
func (w *worker) admit() {
	e := w.e
	added, err := e.visited.Insert(&w.buffers.batch, w.out.words, w.out.footprints, w.width, min(w.bits, 64*w.width))
	e.pool.push(&w.next, w.out.words[:added*w.width], w.out.footprints, w.width)
	w.out.clear()
	if !e.retracing {
		e.request.States.Add(uint64(added))
	}
	if err != nil {
		e.stop(outOfMemory)
	}
	if e.tooManyStates() {
		e.lastLevel.Store(true)
	}
}
