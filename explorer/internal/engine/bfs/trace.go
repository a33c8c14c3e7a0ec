package bfs

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// history holds the latest levels, as many as its budget allows. No state has a link to its parent: a run is rebuilt
// by looking for a parent in the level before, and the search is repeated for levels that are gone.
type history struct {
	levels        []frontier
	sizes         []uint64
	bytes, budget uint64
	// until is the level at which a repeated search stops.
	until int
}

// keep takes the states of a frontier.
func (h *history) keep(p *pool, level *frontier) {
	size := p.shrink(level)
	h.levels, h.sizes, h.bytes = append(h.levels, *level), append(h.sizes, size), h.bytes+size
	*level = frontier{}
	for h.bytes > h.budget {
		p.recycle(&h.levels[0])
		h.bytes -= h.sizes[0]
		h.levels, h.sizes = h.levels[1:], h.sizes[1:]
	}
}

var (
	errHalted    = errors.New("a limit stopped the search")
	errLostTrack = &kernel.ModelError{Cause: "a step that the search took could not be taken again, so the algorithm " +
		"is impure: look for a clock, rand, a global variable or a range over a Go map"}
)

// runTo returns the run to a candidate: at each level, through the least state that leads on.
func (e *Engine) runTo(found *candidate) (kernel.Run, error) {
	e.request.Snapshots, e.request.MaxStates, e.request.MaxSteps, e.now, e.later = nil, 0, -1, nil, nil
	path := make([]tables.Vector, found.depth+1)
	path[found.depth] = found.state
	for depth := found.depth - 1; depth >= 0; depth-- {
		level := e.level(depth)
		if level == nil {
			if err := e.searchAgain(depth); err != nil {
				return kernel.Run{}, err
			}
			level = &e.current
		}
		if path[depth] = e.leastParent(level, path[depth+1]); path[depth] == nil {
			return kernel.Run{}, errLostTrack
		}
	}
	e.free()
	w := e.workers[0]
	if found.inStep {
		path = append(path, nil)
	}
	// The run goes forwards on the states themselves, not their representatives, so no renaming has to be undone.
	wanted := func(taken int, step tables.Step) bool {
		if path[taken] == nil {
			return step.Breaks == found.claim
		}
		copy(w.vector, step.To)
		w.represent(nil, w.vector)
		return slices.Equal(w.vector, path[taken])
	}
	if w.reducer.Stale != nil && !e.Idle {
		return e.putBack(len(path), wanted, found.err != nil || e.request.Plan.Claims[found.claim].Kind == judge.End)
	}
	return e.Retake(len(path), func(taken, _ int, step tables.Step) bool { return wanted(taken, step) })
}

// level returns the states at a depth, or nil if they are gone.
func (e *Engine) level(depth int) *frontier {
	if back := e.depth - depth; back <= len(e.history.levels) {
		return &e.history.levels[len(e.history.levels)-back]
	}
	return nil
}

// searchAgain repeats the search until the current level is the one at a depth.
func (e *Engine) searchAgain(depth int) error {
	e.startOver(history{budget: e.spare, until: depth})
	if err := e.listStarts(); err != nil {
		return err
	}
	if e.explore() != deepEnough {
		return errLostTrack
	}
	return nil
}

// leastParent returns the least state of a level that has a step to the child, or nil.
func (e *Engine) leastParent(level *frontier, child tables.Vector) (least tables.Vector) {
	var mu sync.Mutex
	e.walkingBack = true
	for again := true; again; again = e.widen() {
		first := e.workers[0]
		if first.prepare(); first.reducer.Symmetry != nil {
			e.childColours = first.colours(child)
		}
		target, _ := first.appendDelta(nil, e.width, e.everySlot, first.zero, child)
		e.share(level, &frontier{}, func(w *worker, c chunk) {
			w.findParents(w.read(c), target, func(state []uint64) {
				parent := make(tables.Vector, len(child))
				w.unpack(state, e.everySlot, parent)
				mu.Lock()
				defer mu.Unlock()
				if least == nil || e.tables.Compare(parent, least) < 0 {
					least = parent
				}
			})
		})
	}
	e.walkingBack = false
	return least
}

// findParents halves the states until it has those that lead to the target.
func (w *worker) findParents(states, target []uint64, found func(state []uint64)) {
	leads := false
	w.deliver = func() {
		for rest := w.out.words; len(rest) > 0 && !leads; rest = rest[w.width:] {
			leads = rest[0] == target[0] && slices.Equal(rest[:w.width], target)
		}
	}
	w.load(states, nil)
	w.expand()
	w.flush()
	w.deliver = w.enqueue
	switch half := len(states) / w.width / 2 * w.width; {
	case !leads:
	case half == 0:
		found(states)
	default:
		w.findParents(states[:half], target, found)
		w.findParents(states[half:], target, found)
	}
}

// Retake takes so many steps in the kernel, the start included: each time the first that is within the bounds and wanted.
// Wanted is told how many were taken, and the step's index in EachStep.
func (e *Engine) Retake(length int, wanted func(taken, index int, step tables.Step) bool) (run kernel.Run, err error) {
	var at tables.Vector
	var state *kernel.State
	for len(run.Steps) < length {
		var label *lts.Label
		index := 0
		if err := e.EachStep(at, func(step tables.Step) bool {
			if !step.Pruned && wanted(len(run.Steps), index, step) {
				label, at = step.Label, slices.Clone(step.To)
			}
			index++
			return label == nil
		}); err != nil || label == nil {
			return run, cmp.Or[error](err, errLostTrack)
		}
		taken, err := e.tables.Take(state, label)
		if _, explained := errors.AsType[*kernel.ModelError](err); explained {
			return run, &job.UserError{Err: err, System: e.request.System, Run: run}
		} else if err != nil || !taken.State.Equal(e.tables.State(at)) {
			return run, errLostTrack
		}
		state, run.Steps = taken.State, append(run.Steps, taken)
	}
	return run, nil
}

// EachStep visits the steps from a state, or from nil the starts that are within the bounds, unless a limit stops it.
func (e *Engine) EachStep(from tables.Vector, visit func(tables.Step) bool) error {
	evaluator := e.workers[0].evaluator
	defer evaluator.Commit()
	if from == nil {
		return evaluator.Starts(func(step tables.Step) bool { return !e.Interrupted() && (step.Pruned || visit(step)) })
	}
	steps, _, err := evaluator.Successors(from)
	if err != nil || e.Interrupted() {
		return err
	}
	return kernel.Guard(func() { slices.Values(steps)(visit) })
}
