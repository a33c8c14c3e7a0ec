package bfs

import (
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/store/visited"
)

// listed is the bit of a mark that says that the state is in a level up to the one at hand. The rest is its in-degree.
const listed = 1 << 31

// AllRunsEndWell reports whether the expanded levels have no cycle, and no end at which a goal is false. No liveness
// claim can then be broken in them, whatever the fairness. If so, it also tells which watches hold in some state.
//
// This is Kahn's topological sort, the elimination step of OWCTY, with 4 bytes for a state and none for an edge. One pass
// counts in-degrees. A second removes the states that have none left, and so removes all exactly if there is no cycle.
//
// A cheaper pass comes first, which only asks whether every edge leads to the next level. It can leave out the steps that
// commutingPairs does, since another step from the same level has the same target.
func (e *Engine) AllRunsEndWell() (well bool, met []bool) {
	for counts, again := false, !e.selfLoops.Load(); again; {
		p := &peeling{Engine: e, counts: counts, met: make([]atomic.Bool, len(e.watches))}
		if well, met = false, nil; !e.reread(func(marks *visited.Marks, last int) {
			p.marks = marks
			states := p.countEdges(last)
			well = (!p.goesBack.Load() || counts && p.peel() == states) && !p.done()
		}) {
			e.stop(outOfMemory)
		}
		for i := range p.met {
			met = append(met, p.met[i].Load())
		}
		again = e.widen() || !counts && p.goesBack.Load()
		counts = counts || p.goesBack.Load()
	}
	return well, met
}

type peeling struct {
	*Engine
	marks *visited.Marks
	met   []atomic.Bool
	// counts says that every edge is followed, so that the in-degrees are right.
	counts bool
	// goesBack says that some edge does not lead to the next level, and doubtful that the answer is no.
	goesBack, doubtful atomic.Bool
}

func (p *peeling) done() bool {
	return p.doubtful.Load() || p.selfLoops.Load() || p.halted() || !p.counts && p.goesBack.Load()
}

// advance replaces a level by the successors whose marks are accepted. It calls expanded with each chunk still loaded.
func (p *peeling) advance(level *frontier, accept func(*worker, *uint32) bool, expanded func(*worker)) {
	var next frontier
	p.share(level, &next, func(w *worker, c chunk) {
		if p.done() {
			return
		}
		w.deliver = func() {
			kept := 0
			w.marks = p.marks.Find(w.marks[:0], w.out.words, w.width)
			for i, mark := range w.marks {
				if accept(w, mark) {
					w.out.footprints[kept/w.width] = w.out.footprints[i]
					kept += copy(w.out.words[kept:], w.out.words[i*w.width:][:w.width])
				}
			}
			p.pool.push(&w.next, w.out.words[:kept], w.out.footprints, w.width)
		}
		if p.counts {
			c.arrivals = nil
		}
		w.load(w.read(c), c.arrivals)
		w.expand()
		w.flush()
		expanded(w)
	})
	p.pool.recycle(level)
	level.take(&next)
}

func (p *peeling) countEdges(last int) (states uint64) {
	level := p.selectStarts(p.marks, func(mark *uint32) bool { return atomic.SwapUint32(mark, listed) == 0 })
	for depth := 0; level.count > 0; depth++ {
		states += level.count
		p.advance(&level, func(w *worker, mark *uint32) bool {
			if mark == nil || depth == last && atomic.LoadUint32(mark) == 0 {
				raise(&p.doubtful, depth < last) // Only an impure algorithm can leave the visited set there.
				return false
			}
			count := atomic.AddUint32(mark, 1)
			if raise(&p.goesBack, count > listed); count == 1 {
				w.fresh = append(w.fresh, mark)
			}
			return count == 1
		}, p.watch)
		for _, w := range p.workers {
			for _, mark := range w.fresh {
				*mark |= listed
			}
			w.fresh = w.fresh[:0]
		}
	}
	return states
}

func (p *peeling) watch(w *worker) {
	var truth []bool
	var err error
	keys := w.canonicalViews()
	for i := range len(w.states) / w.width {
		truth, err = w.evaluate(truth[:0], i, keys)
		raise(&p.doubtful, err != nil)
		for j, holds := range truth {
			raise(&p.met[j], holds)
			raise(&p.doubtful, !holds && p.watches[j].Goal && w.busy[i]&summaryBusy == 0)
		}
	}
}

func (p *peeling) peel() (removed uint64) {
	level := p.selectStarts(p.marks, func(mark *uint32) bool { return atomic.CompareAndSwapUint32(mark, listed, 0) })
	for level.count > 0 {
		removed += level.count
		p.advance(&level, func(_ *worker, mark *uint32) bool {
			return mark != nil && atomic.LoadUint32(mark) != 0 && atomic.AddUint32(mark, ^uint32(0)) == listed
		}, func(*worker) {})
	}
	return removed
}

// raise sets a flag if need be, without making the workers' processors contend for it.
func raise(flag *atomic.Bool, when bool) {
	if when && !flag.Load() {
		flag.Store(true)
	}
}
