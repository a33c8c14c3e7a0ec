package bfs

import (
	"sync"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/explorer/internal/store/visited"
)

// worker judges and expands chunks of a level. It takes one group at a time through the whole chunk.
type worker struct {
	e         *Engine
	evaluator *tables.Evaluator
	reducer   Reducer
	packer
	loops
	expansion
	reading
	commuting *commutingPairs
	// width is the number of words in a state, and masked the number of bits that the masks know of.
	width, masked int
	groups        []groupCaches
	judged        cache
	channels      []uint64
	cacheBytes    int

	// deliver takes the successors whenever there are enough.
	deliver func()
	// expandGroup deals with a group's steps from some of the loaded states.
	expandGroup func(group int, chosen []uint16)
	// guarded holds method values, each of which would otherwise be allocated for every state.
	guarded struct{ rename, choose func() }
	buffers *buffers
	next    frontier
	// now is the worst that this level's states show, and later the worst of the steps from them.
	now, later  *candidate
	notes       notes
	viewClasses *viewClasses
	views       []uint32
	// cutShort says that a limit stopped the latest operation halfway.
	replaying, cutShort bool
	// steps are those of the latest opSteps.
	steps []tables.Step

	vector, zero tables.Vector
	chosen       []uint16
	deltas       steps
	factoring    factoring
	appended     []uint64
	// standIn, if set, is the state that an operation on part of it is about.
	standIn   []uint64
	widened   []uint64
	reduction reduction
	dropping  dropping
	// representative is the latest that was found for a packed state, and represented says that it fitted.
	representative []uint64
	represented    bool
	// passes is the engine's count when the caches were made. They would hide from a new pass what it covers.
	passes int
}

// groupCaches hold the test of a group's gate, its steps, and for an analysis its edges.
type groupCaches struct {
	gate, steps, edges cache
	// footprints lists those met so far, and numbers their numbers.
	footprints []footprint
	numbers    []uint8
	// aside lists the slots that the key of steps leaves out, once the group is factored.
	aside                      []int
	lookups, misses, mostBytes int
}

// flushWords is the size at which successors go to the visited set.
const flushWords = 4 * chunkWords

// everyState chooses all the states of a chunk.
var everyState = func() (indices [chunkWords]uint16) {
	for i := range indices {
		indices[i] = uint16(i)
	}
	return indices
}()

func newWorker(e *Engine) *worker {
	slots := e.tables.Width()
	w := &worker{
		e: e, evaluator: e.tables.Evaluator(), packer: packer{shared: &e.layout, places: make([][]uint32, slots), runs: make([][]run, slots)},
		vector: make(tables.Vector, slots), zero: make(tables.Vector, slots),
	}
	if e.reduce != nil {
		w.reducer = e.reduce(w.evaluator)
		w.evaluator.Commit()
	}
	w.guarded.rename, w.guarded.choose = w.rename, w.choose
	w.buffers = spareBuffers.Get().(*buffers)
	w.deliver, w.expandGroup, w.out, w.needless = w.enqueue, w.followGroup, w.buffers.out, &noPairs.needless
	return w
}

// buffers pass from one search to the next, since growing them would be much of the cost of a small one.
type buffers struct {
	batch visited.Batch
	out   steps
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

func (w *worker) retire() {
	w.out.clear()
	w.buffers.out = w.out
	spareBuffers.Put(w.buffers)
}

// unpacked reports whether states are expanded one at a time, without the step caches.
func (w *worker) unpacked() bool { return w.reducer.Ample != nil }

// prepare brings the masks up to date. Once in a level is enough: its states have no bit that was added during it.
func (w *worker) prepare() {
	if w.update(0, 0); w.width > 0 && w.dropping.guesses != w.e.guesses {
		w.makeDropCaches()
	}
	if w.width != w.e.width || w.commuting != w.e.commuting || w.passes != w.e.passes {
		w.makeCaches()
	} else if w.masked == w.bits {
		if w.viewClasses == nil {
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
		w.mask(g.edges.slots, g.edges.mask)
	}
	for i := range w.truths {
		w.mask(w.truths[i].slots, w.truths[i].mask)
	}
}

func (w *worker) makeCaches() {
	w.commuting, w.factoring, w.passes = w.e.commuting, factoring{}, w.e.passes
	w.width, w.loops, w.channels = w.e.width, loopsFor(w.e.width), make([]uint64, w.e.width)
	w.judged, w.groups, w.viewClasses = newCache(w.e.tables.JudgedSlots(), w.width, w.width+1), nil, nil
	w.representative = make([]uint64, w.width)
	w.cacheBytes = w.e.cacheBytes / (len(w.e.tables.Groups()) + 1)
	if !w.unpacked() {
		for _, group := range w.e.tables.Groups() {
			w.groups = append(w.groups, groupCaches{
				gate: newCache(group.Gate, w.width, w.width+1), steps: newCache(group.Slots, w.width, stepStride(w.width)),
				mostBytes: w.cacheBytes,
			})
			if w.e.enough != nil {
				w.groups[len(w.groups)-1].edges = newCache(group.Slots, w.width, w.width+2)
			}
		}
	}
	w.makeDropCaches()
	w.truths = nil
	for _, watch := range w.e.watches {
		last := w.e.tables.ControlSlot()
		if watch.Condition.Shared != nil {
			last = w.e.tables.SharedSlot()
		}
		w.truths = append(w.truths, newCache(w.e.everySlot[:last+1], w.width, w.width+1))
	}
}
