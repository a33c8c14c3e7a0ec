package search

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/explorer/internal/visited"
)

// worker judges and expands chunks of a level. It takes one group at a time through the whole chunk.
type worker struct {
	e       *engine
	cursor  *tables.Cursor
	reducer Reducer
	packer
	loops
	expansion
	// width is the number of words in a state, and masked the number of bits that the masks know of.
	width, masked int
	groups        []groupCaches
	judged        cache
	channels      []uint64
	cacheBytes    int

	// deliver takes the successors whenever there are enough.
	deliver func()
	batch   visited.Batch
	next    pile
	// now is the worst that this level's states show, and later the worst of the steps from them.
	now, later *suspect
	notes      notes
	lookalikes *lookalikes
	views      []uint32
	replaying  bool

	vector, zero tables.Vector
	chosen       []uint16
	deltas       steps
	factoring    factoring
	appended     []uint64
	// standIn, if set, is the state that an operation on part of it is about.
	standIn   []uint64
	widened   []uint64
	reduction reduction
}

// groupCaches hold the test of a group's gate, and its steps.
type groupCaches struct {
	gate, steps cache
	// footprints lists those met so far, and numbers their numbers.
	footprints []footprint
	numbers    []uint8
	// aside lists the slots that the key of steps leaves out, once the group is factored.
	aside                      []int
	lookups, misses, mostBytes int
}

// flushWords is the size at which successors go to the visited set.
const flushWords = 8 * chunkWords

// everyState chooses all the states of a chunk.
var everyState = func() (indices [chunkWords]uint16) {
	for i := range indices {
		indices[i] = uint16(i)
	}
	return indices
}()

func newWorker(e *engine) *worker {
	slots := e.tables.Width()
	w := &worker{
		e: e, cursor: e.tables.Cursor(), packer: packer{shared: &e.layout, places: make([][]uint32, slots)},
		vector: make(tables.Vector, slots), zero: make(tables.Vector, slots),
	}
	if e.reduce != nil {
		w.reducer = e.reduce(w.cursor)
		w.cursor.Commit()
	}
	w.deliver = w.enqueue
	return w
}

func (w *worker) reduces() bool {
	return w.reducer.Inspect != nil || w.reducer.Ample != nil || w.reducer.Canonical != nil
}

// prepare brings the masks up to date. Once in a level is enough: its states have no bit that was added during it.
func (w *worker) prepare() {
	w.update(0, 0)
	if w.width != w.e.width || w.diamonds != w.e.diamonds {
		w.makeCaches()
	} else if w.masked == w.bits {
		if w.lookalikes == nil {
			w.cluster()
		}
		return
	}
	w.cluster()
	w.masked = w.bits
	w.mask(w.e.everySlot[w.e.tables.ChannelSlot(0):], w.channels)
	w.mask(w.judged.slots, w.judged.mask)
	for slot, mask := range w.factoring.masks {
		w.mask(w.e.everySlot[slot:slot+1], mask)
	}
	for i := range w.groups {
		g := &w.groups[i]
		w.mask(g.gate.slots, g.gate.mask)
		w.mask(g.steps.slots, g.steps.mask)
	}
}

func (w *worker) makeCaches() {
	w.diamonds, w.factoring = w.e.diamonds, factoring{}
	w.width, w.loops, w.channels = w.e.width, loopsFor(w.e.width), make([]uint64, w.e.width)
	w.judged, w.groups, w.lookalikes = newCache(w.e.tables.JudgedSlots(), w.width, w.width+1), nil, nil
	w.cacheBytes = w.e.cacheBytes / (len(w.e.tables.Groups()) + 1)
	if !w.reduces() {
		for _, group := range w.e.tables.Groups() {
			w.groups = append(w.groups, groupCaches{
				gate: newCache(group.Gate, w.width, w.width+1), steps: newCache(group.Slots, w.width, stepStride(w.width)),
				mostBytes: w.cacheBytes,
			})
		}
	}
}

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
	w.load(states, c.arrivals)
	w.test(&w.judged, opJudge, w.blurred())
	w.expand()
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
		if next, chosen = w.sift(c, keys, next, chosen); next*w.width == len(w.states) {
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

// expand delivers the successors of the loaded states.
func (w *worker) expand() {
	count := len(w.states) / w.width
	for i := 0; w.reduces() && i < count && !w.e.interrupted(); i++ {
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
		w.expandGroup(index, chosen)
	}
	// A state that was passed over must not be taken for an end.
	if w.e.halted() {
		for i := range count {
			w.busy[i] = summaryBusy
		}
	}
	w.flush()
}

func (w *worker) expandGroup(index int, chosen []uint16) {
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
		if len(chosen) == 0 || w.e.interrupted() {
			return
		}
		w.miss(index, int(chosen[0]))
		chosen = chosen[1:]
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
	if reusable && len(g.steps.slots) < len(w.vector) {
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
	state, needless := w.state(index), &w.diamonds.needless[w.arrivals[index]]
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
			w.flush()
		}
	}
}

func (w *worker) flush() {
	if len(w.out.words) > 0 {
		w.deliver()
		w.out.clear()
	}
}

// enqueue puts the successors that are new in the next level. Under partial order the visited set must stand still
// until the level is done, so they wait.
func (w *worker) enqueue() {
	switch e := w.e; {
	case e.dry.Load():
	case w.reducer.Ample != nil:
		e.pool.push(&w.next, w.out.words, w.out.footprints, w.width)
	default:
		w.admit()
	}
}

// admit empties w.out into the visited set and the next level.
func (w *worker) admit() {
	e := w.e
	added, err := e.visited.Insert(&w.batch, w.out.words, w.out.footprints, w.width, min(w.bits, 64*w.width))
	e.pool.push(&w.next, w.out.words[:added*w.width], w.out.footprints, w.width)
	w.out.clear()
	if !e.retracing {
		e.request.States.Add(uint64(added))
	}
	if err != nil {
		e.stop(outOfMemory)
	}
	if e.tooManyStates() {
		e.dry.Store(true)
	}
}
