package reduce

import (
	"context"
	"errors"
	"math"

	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
	"github.com/recount-checker/recount/explorer/internal/engine/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// attempt is one search in one mode.
type attempt struct {
	*runner
	// mode is what this attempt applies. Its fields hide the job's, which say what is allowed.
	mode
	// probes is as in bfs.Reducer.
	live, probes bool
	staleness    *staleness
	audit        *audit
	// unpaid says which reduction was given up, if one was.
	unpaid error
}

// search makes an attempt. If that gives up a reduction, it takes that out of the mode and returns errAgain.
func (r *runner) search(ctx context.Context, request job.Search, m *mode, live bool) (job.Outcome, error) {
	a := &attempt{runner: r, mode: *m, live: live, probes: request.MaxStates != r.MaxStates}
	switch outcome, err := a.run(ctx, request); {
	case errors.Is(err, errAsymmetric), errors.Is(err, errDearSymmetry):
		m.Symmetry, m.Dear = false, errors.Is(err, errDearSymmetry)
	case errors.Is(err, errDearStale):
		m.Stale = false
	default:
		return outcome, err
	}
	return job.Outcome{}, errAgain
}

var errAgain = errors.New("the search must start again with fewer reductions")

func (a *attempt) run(ctx context.Context, request job.Search) (job.Outcome, error) {
	run, t := bfs.RunWith, tables.New(a.Job, a.System)
	if a.live {
		run = cycles.Run
	}
	if a.first.reduces() {
		t.Share(a.earlier)
	}
	if !a.reduces() {
		return run(ctx, request, t, nil)
	}
	known, g := a.unrenamed, (*group)(nil)
	if a.Symmetry {
		known, g, a.audit = a.symmetry.values, a.symmetry.group, a.symmetry.newAudit()
		if t.Audit(a.audit); request.Snapshots != nil && request.Snapshots.Resume() != nil {
			a.audit.most = math.MaxInt // What was stored has passed before.
		}
	}
	defer func(charge func(int)) { known.charge = charge }(known.charge) // Another search may be waiting for this one.
	known.charge = t.Charge
	a.staleness = newStaleness(t.Rules(), g, known)
	outcome, err := run(ctx, request, t, func(evaluator *tables.Evaluator) bfs.Reducer { return a.reducer(ctx, evaluator) })
	if a.Stale {
		a.dropped = a.staleness.dropped
	}
	switch {
	case a.Symmetry && (a.audit.refused.Load() || a.audit.singled()):
		return job.Outcome{}, errAsymmetric
	case errors.Is(err, bfs.ErrUnpaid):
		return job.Outcome{}, a.unpaid
	}
	return outcome, err
}

func (a *attempt) reducer(ctx context.Context, evaluator *tables.Evaluator) bfs.Reducer {
	reducer := bfs.Reducer{Probes: a.probes, Pays: func(work bfs.Work) bool {
		if a.Symmetry {
			a.audit.most = mostAudited + auditedPerStep*int(work.Wasted+work.Transitions)
		}
		if a.Symmetry && a.audit.singled() {
			a.unpaid = errAsymmetric
		} else if a.Thrifty {
			a.unpaid = a.weigh(ctx, work)
		}
		return a.unpaid == nil
	}}
	if a.PartialOrder {
		ample := newStubbornSet(evaluator, a.Plan.Claims, a.may).ample
		if reducer.Ample = ample; a.live {
			// The choice must be the same when the graph is read again, so it cannot ask what has been visited.
			reducer.Ample = func(from tables.Vector, steps []tables.Step, _ func(int) bool) []int {
				return ample(from, steps, func(i int) bool { return steps[i].Pruned || steps[i].Idle })
			}
		}
	}
	if a.Symmetry {
		c := a.audit.newCanon(evaluator)
		if reducer.Symmetry = c; !a.System.Rules().Local() {
			reducer.Ample = func(from tables.Vector, steps []tables.Step, _ func(int) bool) []int { return c.distinct(from, steps) }
		}
	}
	if a.Stale {
		reducer.Stale = a.staleness.newDropper(evaluator)
	}
	return reducer
}
