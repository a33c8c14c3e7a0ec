package reduce

import (
	"context"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/lts"
)

// Effort bounds the work that goes into finding out how to search, and into shortening what was found. Tests lower it.
type Effort struct {
	// Stages are tried in turn under partial order, so that only a large search pays for a dear may-analysis.
	Stages []Stage
	// ExactStates is how far a search without partial order goes for a shortest counterexample.
	ExactStates uint64
}

// Stage is a search with a may-analysis of up to so many calls, which is given up beyond so many states. The last stage
// has no such limit.
type Stage struct {
	Calls  int
	States uint64
}

var usualEffort = Effort{
	Stages:      []Stage{{0, 1 << 10}, {1 << 11, 1 << 13}, {1 << 11, 1 << 16}, {1 << 16, 0}},
	ExactStates: 1 << 18,
}

// staged searches stage by stage, until one is not outgrown.
func (r *runner) staged(ctx context.Context, m *mode) (job.Outcome, error) {
	for {
		request, limit := r.Search, uint64(0)
		if m.PartialOrder {
			r.ensureMayAnalysis(ctx, r.Stages[m.Stage].Calls)
			request.MaxSteps, limit = -1, r.Stages[m.Stage].States
		}
		if limit > 0 && (r.MaxStates == 0 || r.MaxStates > limit) {
			request.MaxStates = limit
		}
		if ctx.Err() != nil && (m.Stage > 0 || r.calls > 0) { // The mode or the outlook may rest on work cut short.
			return job.Outcome{Stopped: context.Cause(ctx).Error(), Depth: -1}, nil
		}
		capped := request.MaxStates != r.MaxStates
		request.Snapshots = r.snapshots(*m, capped)
		outcome, err := r.attempt(ctx, request, *m, r.live)
		if err != nil || !capped || !outcome.OutOfStates {
			return outcome, err
		}
		if outcome.Finding != nil {
			outcome.Stopped, outcome.OutOfStates = "", false
			return outcome, nil
		}
		if err = r.advance(ctx, m, outcome.Depth); err != nil {
			return job.Outcome{}, err
		}
		// Partial order may follow one node into an endless graph, and so never come to a lasso of the others.
		if r.live && m.PartialOrder && int(m.Stage) == len(r.Stages)-1 {
			if outcome, err = r.unreduced(ctx, r.ExactStates/8+1); err != nil || outcome.Finding != nil || outcome.Stopped == "" {
				return job.Outcome{}, cycles.ErrUnsettled
			}
		}
	}
}

// advance leaves a stage that was outgrown at some depth.
func (r *runner) advance(ctx context.Context, m *mode, depth int) (err error) {
	if r.Stages[m.Stage].Calls > 0 {
		m.PartialOrder, err = r.pays(ctx, *m, depth)
		if r.may != nil || !r.needsMayAnalysis() {
			m.Stage = uint8(len(r.Stages) - 1)
			return err
		}
	}
	m.Stage++
	return err
}

// needsMayAnalysis is false on a one-way ring, where a node with a message and no timer is a stubborn set by itself.
func (r *runner) needsMayAnalysis() bool {
	rules := r.System.Rules()
	return !rules.Cyclic || len(rules.Links) > rules.Processes || rules.Unordered ||
		slices.ContainsFunc(rules.Rules, func(r *lts.Rule) bool { return r.Handler != nil && r.Handler.Ready != nil })
}

func (r *runner) ensureMayAnalysis(ctx context.Context, calls int) {
	if r.may == nil && calls > r.calls && r.needsMayAnalysis() {
		r.may, r.calls = analyseMay(ctx, r.System, calls), calls
	}
}

// pays reports whether partial order is worth its cost for each state, given the depth that a stage reached. A job
// that allows nothing else has asked for it.
func (r *runner) pays(ctx context.Context, m mode, depth int) (bool, error) {
	if !r.Symmetry || m.Symmetry || depth < 0 {
		return true, nil
	}
	const leastGain = 2
	plain, err := r.aside(ctx, m, depth, leastGain*r.Stages[m.Stage].States)
	return plain.Stopped != "", err
}
