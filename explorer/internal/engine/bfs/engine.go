package bfs

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/explorer/internal/store/visited"
	"github.com/recount-checker/recount/model/kernel"
)

// Engine is a level-synchronous parallel breadth-first search: workers take chunks of a level in any order, and all finish
// it before any starts the next. A level's set of states, and so every count, is then the same for any number of workers.
//
// A level can be given up at any moment and started again: its states stay queued until it is done, and every state
// that has entered the visited set meanwhile is in next.
type Engine struct {
	ctx       context.Context
	request   job.Search
	tables    *tables.Tables
	reduce    func(*tables.Evaluator) Reducer
	everySlot []int
	workers   []*worker
	active    int
	// cacheBytes bounds each worker's caches.
	cacheBytes int

	layout    layout
	commuting *commutingPairs
	// width is the number of words in a state.
	width   int
	budget  memoryBudget
	pool    pool
	visited *visited.Set
	progress
	learning
	scout scout
	// passes counts the restarts in this process, and guesses the levels after which a drop proved wrong.
	passes, guesses int
	// waiting holds, under partial order, the successors of this level before they enter the visited set.
	current, next, waiting frontier
	history                history
	journal                journal

	halt atomic.Uint32
	// latePolls counts how often steps have asked to go on since then.
	latePolls atomic.Int64
	// lastLevel says that this level is the last: its states are judged, and their successors dropped.
	lastLevel atomic.Bool
	// now is the worst candidate of this level, and later that of the steps to the next.
	now, later *candidate
	// retracing says that states are being expanded again, and so are neither counted nor candidates. walkingBack says
	// that this is in search of the parents of a state, which under symmetry has childColours.
	retracing, walkingBack bool
	childColours           uint64
	why                    reason
	// spare is the memory in which a repeated search may keep levels.
	spare uint64
	// ignoresOverfull says that memory ran out, and a little more is being spent to report what was found.
	ignoresOverfull bool

	// The rest serves an analysis, if enough is set.
	enough  func(Level) bool
	watches []Watch
	labels  labels
	starts  frontier
	// selfLoops says that a step that is not idle leads back to its source, which the step caches leave out.
	selfLoops, flips atomic.Bool
	superseded       bool
}

// progress is where a search stands.
type progress struct {
	// depth is the level of current, or -1 while the starts are listed.
	depth int
	// transitions counts those from the earlier levels, and pending those from this one, once it is expanded.
	transitions, pending uint64
	expanded             bool
	// restored is the coverage of the work before a snapshot.
	restored job.Coverage
	memo     uint64
}

// reason says why the levels came to an end.
type reason uint32

// The first few halt the workers. A later one overrides an earlier.
const (
	running reason = iota
	tooNarrow
	cancelled
	outOfMemory
	unpaid
	complete
	refuted
	foundCandidate
	tooManyStates
	deepEnough
)

const (
	// workerCacheBytes keeps the offset of a cache's entry within the 21 bits that expansion.wanted has for it.
	workerCacheBytes = 4 << 20
	// workerBytes is about the most that a worker's buffers and memos hold.
	workerBytes       = 1 << 20
	firstHistoryBytes = 1 << 20
	// pollEvery is how many outcomes of one step are handled between two looks at the limits.
	pollEvery = 1 << 12
)

// Tests change these, to take on small graphs the paths that large ones take.
var (
	// largeLevel is the number of states from which a level repays commutingPairs and viewClasses.
	largeLevel uint64 = 512
	// clusterBits keeps the cache of a cluster of viewClasses within the processor's fastest.
	clusterBits = 10
	// chunkFill is how many words a chunk is filled to, and so how soon a second worker has work.
	chunkFill = chunkWords
	// factorAtOnce factors every group that can be, without waiting for its cache to fail.
	factorAtOnce = false
	// mostHistoryBytes bounds the levels that a repeated search keeps.
	mostHistoryBytes uint64 = 1 << 30
)

func newEngine(ctx context.Context, request job.Search, t *tables.Tables, reduce func(*tables.Evaluator) Reducer) *Engine {
	request.Workers = max(1, request.Workers)
	e := &Engine{
		ctx: ctx, request: request, tables: t, reduce: reduce, everySlot: t.AllSlots(), cacheBytes: workerCacheBytes,
		active: 1, width: 1, commuting: noPairs, progress: progress{depth: -1},
		history: history{budget: min(firstHistoryBytes, mostHistoryBytes)},
	}
	e.layout.sizes = make([]int, t.Width())
	e.budget.tables, e.pool.budget = t, &e.budget
	if memory := request.Memory; memory > 0 {
		// The caches, with the garbage of their growth, and the buffers are set aside at once.
		const share = 32
		workers := uint64(request.Workers)
		e.cacheBytes = int(min(workerCacheBytes, memory/share/workers))
		e.history.budget = min(e.history.budget, memory/share)
		e.budget.limit = memory - workers*uint64(3*e.cacheBytes) - min(workers*workerBytes, memory/8)
	}
	e.visited = visited.New(request.Workers, &e.budget)
	t.Journal(request.Snapshots != nil)
	t.Interrupt(e.abandons)
	e.workers = []*worker{newWorker(e)}
	return e
}

// Close returns the memory.
func (e *Engine) Close() {
	e.free()
	e.tables.Journal(false)
	for _, w := range e.workers {
		w.retire()
	}
}

func (e *Engine) free() {
	e.visited.Free()
	e.pool.free()
	e.starts = frontier{}
}

func (e *Engine) stop(why reason) {
	for old := e.halt.Load(); old < uint32(why) && !e.halt.CompareAndSwap(old, uint32(why)); {
		old = e.halt.Load()
	}
}

func (e *Engine) halted() bool { return e.halt.Load() != uint32(running) }

// Interrupted looks at the context and the memory, and reports whether all work should halt.
func (e *Engine) Interrupted() bool { return e.overflows(0) }

// abandons reports whether to give up a step whose outcomes hold so many bytes so far. Once the search has halted, all
// but a very wide step may finish, since one that is cut short can keep the journal from being saved.
func (e *Engine) abandons(bytes uint64) bool {
	e.overflows(bytes)
	const large = 1 << 20
	why := reason(e.halt.Load())
	return why == outOfMemory && bytes > large || why >= cancelled && e.latePolls.Add(1) > int64(2+len(e.workers))
}

// overflows is Interrupted for work that holds so many bytes outside the budget, as each active worker may.
func (e *Engine) overflows(bytes uint64) bool {
	switch {
	case e.budget.exceeded(bytes*uint64(e.active)) || e.request.Overfull.Load() && !e.ignoresOverfull:
		e.stop(outOfMemory)
	case e.ctx.Err() != nil:
		e.stop(cancelled)
	}
	return e.halted()
}

func (e *Engine) tooManyStates() bool {
	return e.request.MaxStates > 0 && e.visited.Len() > e.request.MaxStates
}

// share gives the chunks of a frontier to the workers, and collects their successors.
func (e *Engine) share(from, into *frontier, work func(*worker, chunk)) {
	count := max(1, min(e.request.Workers, len(from.chunks)))
	var taken atomic.Int64
	e.parallel(count, func(_ int, w *worker) {
		for i := taken.Add(1); i <= int64(len(from.chunks)) && !e.Interrupted(); i = taken.Add(1) {
			work(w, from.chunks[i-1])
		}
	})
	for _, w := range e.workers[:count] {
		into.take(&w.next)
	}
}

func (e *Engine) parallel(count int, work func(int, *worker)) {
	for len(e.workers) < count {
		e.workers = append(e.workers, newWorker(e))
	}
	e.active = count
	defer func() { e.active = 1 }()
	kernel.Parallel(count, func(i int) {
		w := e.workers[i]
		defer w.evaluator.Commit() // The user's code may end the goroutine while it holds the journal.
		w.prepare()
		work(i, w)
	})
}

// widen reports whether the last attempt halted for want of bits, and if so prepares another.
func (e *Engine) widen() bool {
	e.width = wordsFor(len(e.layout.owners))
	return e.halt.CompareAndSwap(uint32(tooNarrow), uint32(running))
}

// pass runs levels until there is a reason not to.
func (e *Engine) pass() reason {
	for {
		if !e.expanded {
			e.expandLevel()
			e.saveAtLimit()
		}
		switch {
		case !e.halted() && e.learn():
			return refuted
		case e.halted():
			return reason(e.halt.Load())
		case e.now != nil:
			return foundCandidate
		case e.depth == e.request.MaxSteps && e.depth >= 0 && e.pending > 0:
			return deepEnough
		}
		if e.admitWaiting(); e.tooManyStates() {
			e.saveAtLimit()
			return tooManyStates
		} else if e.halted() {
			return reason(e.halt.Load())
		}
		if !e.pays() {
			return unpaid
		}
		if e.enough != nil && e.depth >= 0 && e.next.count > 0 && !e.retracing && e.Doubt == 0 {
			if e.enough(Level{e.depth, e.visited.Len() - e.next.count, e.visited.Len(), &e.memo}) || e.halted() {
				return cmp.Or(reason(e.halt.Load()), deepEnough)
			}
		}
		if e.advance(); e.current.count == 0 && e.now == nil {
			return complete
		}
		if e.retracing && e.depth == e.history.until {
			return deepEnough
		}
		if snapshots := e.request.Snapshots; snapshots != nil && e.now == nil && snapshots.Due() {
			e.save()
		}
	}
}

func (e *Engine) pays() bool {
	reducer, depth := &e.workers[0].reducer, e.depth
	if reducer.Pays == nil || e.retracing || e.next.count == 0 {
		return true
	}
	if reducer.Stale != nil && !e.Idle {
		depth = e.Sure - 1
	}
	deepest := depth == e.depth && e.Doubt == 0
	return reducer.Pays(Work{depth, e.visited.Len(), e.transitions + e.pending, e.Wasted, e.Passes, deepest, &e.Weighed})
}

// startOver forgets every state.
func (e *Engine) startOver(h history) {
	for i := range e.history.levels {
		e.pool.recycle(&e.history.levels[i])
	}
	e.free()
	e.visited = visited.New(e.request.Workers, &e.budget)
	e.current, e.next, e.waiting, e.now, e.later = frontier{}, frontier{}, frontier{}, nil, nil
	e.progress, e.history = progress{depth: -1}, h
	e.selfLoops.Store(false)
}

func (e *Engine) expandLevel() {
	switch w := e.workers[0]; {
	case e.commuting != noPairs || e.current.count < largeLevel || w.unpacked():
	case w.reducer.Symmetry != nil:
		e.commuting = newRankedPairs(e.tables)
	default:
		e.commuting = newCommutingPairs()
	}
	into, carried := &e.next, e.now
	if e.workers[0].reducer.Ample != nil {
		into = &e.waiting
	}
	for again := true; again; again = e.widen() {
		e.pool.recycle(&e.waiting)
		e.lastLevel.Store(carried != nil && e.enough == nil || e.depth == e.request.MaxSteps)
		e.share(&e.current, into, (*worker).visit)
		e.pending, e.now, e.later = 0, carried, nil
		for _, w := range e.workers {
			e.pending += w.transitions
			e.now, e.later = worse(e.tables, e.now, w.now), worse(e.tables, e.later, w.later)
			w.transitions, w.now, w.later = 0, nil, nil
		}
	}
	e.expanded = !e.halted()
}

func (e *Engine) admitWaiting() {
	if e.waiting.count > 0 {
		e.share(&e.waiting, &e.next, func(w *worker, c chunk) {
			if !e.tooManyStates() {
				w.out.words, w.out.footprints = append(w.out.words, w.read(c)...), append(w.out.footprints, c.arrivals...)
				w.admit()
			}
		})
	}
}

// advance makes the next level the current one.
func (e *Engine) advance() {
	if e.depth >= 0 {
		e.history.keep(&e.pool, &e.current)
	}
	e.pool.recycle(&e.waiting)
	e.current.take(&e.next)
	e.depth, e.transitions, e.pending, e.expanded = e.depth+1, e.transitions+e.pending, 0, false
	e.now, e.later = e.later, nil
}
