// Package bfs is the breadth-first search of one instance's state graph. It decides the claims of kind State, Step,
// End and Sometimes, and gives the graph to an analysis that decides others.
package bfs

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/explorer/internal/store/visited"
)

// Reducer shrinks the graph for one worker. Any part may be nil. They may panic with the user's code, and their
// results must depend only on values, never on their numbers.
type Reducer struct {
	// Ample returns the indices of the steps to take from a state, or nil for all. Seen reports whether a step is pruned
	// or leads to a state of this level or an earlier one, however the workers are scheduled: the cycle proviso asks
	// for a chosen step that is not. Ample must not ask the evaluator for steps. It needs all of a state's steps at once, and so
	// rules out the step caches.
	Ample    func(from tables.Vector, steps []tables.Step, seen func(step int) bool) []int
	Symmetry Symmetry
	// Stale drops messages, before Symmetry renames.
	Stale Stale
	// Probes says that a search which comes to its limit only measures the graph, so that a refuted pass will do.
	Probes bool
	// Pays is asked after each level, of the first worker's Reducer alone. If it says no, the search ends in [ErrUnpaid].
	Pays func(Work) bool
}

// Symmetry is one worker's access to a group of renamings.
type Symmetry interface {
	// Canonical replaces a state by the representative of its class, which is the same for all its members.
	Canonical(v tables.Vector)
	// Moved returns the position to which the latest call of Canonical took a process, or None if it cannot tell.
	Moved(process int) int
	// Colour is a hash of a process's state that no renaming changes.
	Colour(process int, local uint32) uint64
}

// Work is what a search has done, none of which depends on the workers.
type Work struct {
	// Depth is the last level that is known to be whole. States and Transitions are of this pass, and Wasted counts the
	// transitions of the earlier ones.
	Depth                       int
	States, Transitions, Wasted uint64
	// Passes counts the earlier ones.
	Passes int
	// Deepest says that the level just expanded is at that depth.
	Deepest bool
	// Memo is a number of the Reducer's own, at first 0, that snapshots keep.
	Memo *uint64
}

// ErrUnpaid says that a Reducer gave up.
var ErrUnpaid = errors.New("the reductions cost more than they save")

// RunWith searches the whole graph. The tables must be fresh if the request has snapshots. If reduce is not nil, it
// gives each worker its Reducer. A finding is always a run of the unreduced system.
func RunWith(
	ctx context.Context, request job.Search, t *tables.Tables, reduce func(*tables.Evaluator) Reducer,
) (job.Outcome, error) {
	e := newEngine(ctx, request, t, reduce)
	defer e.Close()
	if err := e.Explore(); err != nil {
		return job.Outcome{}, err
	}
	return e.Conclude()
}

// NewAnalysed returns an engine whose graph an analysis reads: during enough, and between Explore and Conclude. Enough
// is called after each level that has successors, and ends the search in place of request.MaxSteps.
func NewAnalysed(
	ctx context.Context, request job.Search, t *tables.Tables, reduce func(*tables.Evaluator) Reducer,
	watches []Watch, enough func(Level) bool,
) *Engine {
	request.MaxSteps = -1
	e := newEngine(ctx, request, t, reduce)
	e.watches, e.enough, e.labels.numbers, e.labels.tasks = watches, enough, map[Label]uint16{}, map[any]int32{}
	return e
}

// Level describes the level that was just expanded.
type Level struct {
	Depth int
	// Expanded counts the states up to this level, and Reached those of the next too.
	Expanded, Reached uint64
	// Memo is a number of the analysis's own, at first 0, that snapshots keep.
	Memo *uint64
}

// Explore searches until there is a reason not to.
func (e *Engine) Explore() error {
	if err := e.begin(); err != nil {
		return err
	}
	if e.why = e.explore(); e.why == unpaid {
		return ErrUnpaid
	} else if e.Doubt > 0 {
		e.now, e.later = nil, nil
	}
	if e.why == outOfMemory && e.request.Memory > 0 && e.enough != nil {
		// What was reached may yet show a lasso, which is worth a little more memory.
		e.budget.limit, e.ignoresOverfull = e.budget.used()+e.request.Memory/32, true
		e.halt.Store(uint32(running))
	}
	return nil
}

// Complete reports whether Explore came to the end of the graph.
func (e *Engine) Complete() bool { return e.why == complete }

// Candidate returns the claim and the steps of the least violation so far. For an error in the user's code, the claim
// comes after all others.
func (e *Engine) Candidate() (claim, steps int, found bool) {
	switch c := cmp.Or(e.now, e.later); {
	case c == nil:
		return 0, 0, false
	case c.err != nil:
		return math.MaxInt, c.depth, true
	case c.inStep:
		return c.claim, c.depth + 1, true
	default:
		return c.claim, c.depth, true
	}
}

// Supersede says whether the analysis has a lesser violation than Candidate. No snapshot is saved from then on, since it
// would not hold that.
func (e *Engine) Supersede(yes bool) { e.superseded = yes }

// Refuted reports whether the search was stopped in a pass that shows nothing.
func (e *Engine) Refuted() bool { return e.Doubt > 0 }

// Flips reports whether some step so far has flipped a coin.
func (e *Engine) Flips() bool { return e.flips.Load() }

// Budget is the account of the search's memory, which an analysis shares.
func (e *Engine) Budget() visited.Account { return &e.budget }

// Spare returns what is left of the budget.
func (e *Engine) Spare() uint64 {
	if e.budget.limit == 0 {
		return math.MaxUint64
	}
	return e.budget.limit - min(e.budget.limit, e.budget.used())
}

// OutOfMemory stops the search because its analysis has no room.
func (e *Engine) OutOfMemory() { e.stop(outOfMemory) }
