package reduce

import (
	"context"
	"errors"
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
	// FreeWork is how much a thrifty search lets a reduction lose.
	FreeWork uint64
}

// Stage is a search with a may-analysis of up to so many calls, which is given up beyond so many states. The last stage
// has no such limit.
type Stage struct {
	Calls  int
	States uint64
}

var usualEffort = Effort{
	Stages:      []Stage{{0, 1 << 10}, {1 << 11, 1 << 12}, {1 << 11, 1 << 16}, {1 << 16, 0}},
	ExactStates: 1 << 18,
	FreeWork:    1 << 19,
}

// staged searches stage by stage, until one is not outgrown.
func (r *runner) staged(ctx context.Context, m *mode) (job.Outcome, error) {
	for {
		request, limit := r.Search, uint64(0)
		if r.first.inexact() && (!r.live || m.reduces()) {
			request.MaxSteps = -1
		}
		if m.PartialOrder {
			if !m.Modest {
				r.ensureMayAnalysis(ctx, r.Stages[m.Stage].Calls)
			}
			limit = r.Stages[m.Stage].States
		}
		if limit > 0 && (r.MaxStates == 0 || r.MaxStates > limit) {
			request.MaxStates = limit
		}
		if ctx.Err() != nil && (m.Stage > 0 || r.calls > 0) { // The mode or the outlook may rest on work cut short.
			return job.Outcome{Stopped: context.Cause(ctx).Error(), Depth: -1}, nil
		}
		capped := request.MaxStates != r.MaxStates
		request.Snapshots = r.snapshots(*m, capped)
		outcome, err := r.search(ctx, request, m, r.live)
		if errors.Is(err, errAgain) {
			continue
		} else if err != nil || !capped || !outcome.OutOfStates {
			return outcome, err
		}
		if outcome.Finding != nil {
			outcome.Stopped, outcome.OutOfStates = "", false
			return outcome, nil
		}
		r.advance(ctx, m, outcome.Depth)
		// Partial order may follow one node into an endless graph, and so never come to a lasso of the others.
		if r.live && m.PartialOrder && int(m.Stage) == len(r.Stages)-1 {
			if outcome, err = r.unreduced(ctx, r.ExactStates/8+1); err != nil || outcome.Finding != nil || outcome.Stopped == "" {
				return job.Outcome{}, cycles.ErrUnsettled
			}
		}
	}
}

// advance leaves a stage that was outgrown at some depth.
func (r *runner) advance(ctx context.Context, m *mode, depth int) {
	outgrown, last := r.Stages[m.Stage], uint8(len(r.Stages)-1)
	if m.Stage++; outgrown.Calls == 0 {
		r.ensureMayAnalysis(ctx, r.Stages[m.Stage].Calls)
	}
	// A search that drops messages already has most of what a dear may-analysis could add.
	settled := r.may != nil || !r.needsMayAnalysis() || r.Thrifty && r.dropped
	switch {
	case outgrown.Calls > 0:
		// An unpacked state costs several packed ones.
		const gain = 4
		if m.PartialOrder = r.orderPays(ctx, *m, depth, gain*outgrown.States); settled {
			m.Stage, m.Modest = last, r.may == nil
		}
	case r.may == nil && settled: // Nothing is going to add to what it gains now.
		m.PartialOrder = r.orderPays(ctx, *m, depth, 3*outgrown.States)
	case r.may == nil:
		m.PartialOrder = r.orderPays(ctx, *m, depth, outgrown.States+outgrown.States/2)
	}
}

// needsMayAnalysis is false on a one-way ring, where a node with a message and no timer is a stubborn set by itself. It is
// false for objects too, which are not to be given made-up inputs.
func (r *runner) needsMayAnalysis() bool {
	rules := r.System.Rules()
	if r.System.Objects() != nil {
		return false
	}
	return !rules.Cyclic || len(rules.Links) > rules.Processes || rules.Unordered ||
		slices.ContainsFunc(rules.Rules, func(r *lts.Rule) bool { return r.Handler != nil && r.Handler.Ready != nil })
}

func (r *runner) ensureMayAnalysis(ctx context.Context, calls int) {
	if r.may == nil && calls > r.calls && r.needsMayAnalysis() {
		r.may, r.calls = analyseMay(ctx, r.System, calls), calls
	}
}

// orderPays reports whether to keep partial order, without which the states up to some depth should be more than so many.
func (r *runner) orderPays(ctx context.Context, m mode, depth int, states uint64) bool {
	m.PartialOrder = false
	return !r.Thrifty || depth < 0 || r.outgrows(ctx, m, depth, states)
}
