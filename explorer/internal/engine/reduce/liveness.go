package reduce

import (
	"context"
	"errors"

	"github.com/recount-checker/recount/explorer/internal/engine/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
)

// No reduction keeps which loops are fair. But each keeps every end, and whether some run is endless: stubborn sets do so
// without a cycle proviso (Valmari), symmetry because the quotient is bisimilar, and dropping because only finitely many stale
// messages can be delivered in a row. So if the reduced graph has no cycle, and the conditions hold at all its ends, every
// liveness claim holds, under any fairness. With no cycle no step is put off for ever, so the other claims are decided too.
// In any other case the whole graph is searched.

// liveness is least for a search with a liveness claim.
func (r *runner) liveness(ctx context.Context, m *mode) (job.Outcome, error) {
	outcome, err := r.staged(ctx, m)
	switch {
	case errors.Is(err, cycles.ErrUnsettled):
		*m = mode{}
		return r.staged(ctx, m)
	case err == nil && m.reduces() && (outcome.OutOfStates || outcome.OutOfMemory):
		// The first levels of the whole graph may still hold a violation.
		r.Overfull.Store(false)
		if whole, err := r.unreduced(ctx, r.ExactStates); err != nil || whole.Finding != nil {
			*m = mode{}
			return whole, err
		}
	}
	return outcome, err
}

// unreduced looks for any violation among so many states of the whole graph, and leaves the snapshots alone.
func (r *runner) unreduced(ctx context.Context, states uint64) (job.Outcome, error) {
	request := r.Search
	if request.Snapshots = nil; r.MaxStates == 0 || states < r.MaxStates {
		request.MaxStates = states
	}
	return r.search(ctx, request, &mode{}, true)
}
