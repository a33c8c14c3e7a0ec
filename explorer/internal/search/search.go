// Package search is the breadth-first search of one instance's state graph. It decides the claims of kind State, Step,
// End and Sometimes.
package search

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/tables"
)

// Reducer shrinks the graph for one worker. Any function may be nil. They may panic with the user's code, and their
// results must depend only on values, never on their numbers.
type Reducer struct {
	// Inspect sees every state that is expanded, ends included, before Ample does.
	Inspect func(from tables.Vector, steps []tables.Step)
	// Ample returns the indices of the steps to take from a state, or nil for all. Seen reports whether a step is pruned
	// or leads to a state of this level or an earlier one, however the workers are scheduled: the cycle proviso asks
	// for a chosen step that is not. Ample must not ask the cursor for steps.
	Ample func(from tables.Vector, steps []tables.Step, seen func(step int) bool) []int
	// Canonical replaces a state by the representative of its class, which is the same for all its members.
	Canonical func(v tables.Vector)
}

// Run searches the whole graph.
func Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	return RunWith(ctx, request, tables.New(request.Job, request.System), nil)
}

// RunWith is Run on the caller's tables, which must be fresh if the request has snapshots. If reduce is not nil, it
// gives each worker its Reducer. A finding is always a run of the unreduced system.
func RunWith(
	ctx context.Context, request job.Search, t *tables.Tables, reduce func(*tables.Cursor) Reducer,
) (job.Outcome, error) {
	e := newEngine(ctx, request, t, reduce)
	defer e.close()
	if err := e.begin(); err != nil {
		return job.Outcome{}, err
	}
	return e.conclude(e.explore())
}
