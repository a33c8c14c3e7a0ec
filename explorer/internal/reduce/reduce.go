// Package reduce searches a smaller graph that gives the same verdict on the claims of kind State, Step, End and
// Sometimes: by partial order, which takes one order of steps that commute, and by symmetry, which keeps one of the
// states that differ only in the nodes' names. Neither keeps fair cycles, so liveness never comes here.
package reduce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/search"
	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// Effort bounds the work that goes into finding out how to search, and into shortening what was found. Tests lower it.
type Effort struct {
	// Stages are tried in turn under partial order, so that only a large search pays for a dear outlook.
	Stages []Stage
	// ExactStates is how far a search without partial order goes for a shortest counterexample.
	ExactStates uint64
}

// Stage is a search with an outlook of up to so many calls, which is given up beyond so many states. The last stage
// has no such limit.
type Stage struct {
	Calls  int
	States uint64
}

var usualEffort = Effort{
	Stages:      []Stage{{0, 1 << 10}, {1 << 11, 1 << 13}, {1 << 11, 1 << 16}, {1 << 16, 0}},
	ExactStates: 1 << 18,
}

// mode is one way to search. A snapshot records it.
type mode struct {
	Symmetry, PartialOrder bool
	Stage                  uint8
}

type runner struct {
	job.Search
	Effort
	group *group
	// foreseen is the outlook, if one has been found within the calls allowed so far.
	foreseen *outlook
	calls    int
	notes    job.Names
	// saved is the rest of the snapshot to resume, if any.
	saved io.Reader
}

var errAsymmetric = errors.New("a property or a bound tells the nodes apart, or there are too many situations to check that none does")

// Run searches with the reductions that the job allows and that are sound for it.
func Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	return usualEffort.Run(ctx, request)
}

// Run is the package's [Run] with this effort.
func (e Effort) Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	r := &runner{Search: request, Effort: e}
	r.findSymmetry()
	ordered := request.PartialOrder && request.System.Rules().Local()
	first := mode{Symmetry: r.group != nil, PartialOrder: ordered}
	m, err := r.resume(first)
	if err != nil {
		return job.Outcome{}, err
	}
	outcome, err := r.least(ctx, &m)
	if errors.Is(err, errAsymmetric) {
		m, r.foreseen, r.calls = mode{PartialOrder: ordered}, nil, 0
		outcome, err = r.least(ctx, &m)
	}
	if m.Symmetry {
		outcome.Reductions.Add(job.Symmetry)
	} else if r.group != nil {
		r.notes.Add("symmetry was not applied: " + errAsymmetric.Error())
	}
	if m.PartialOrder {
		outcome.Reductions.Add(job.PartialOrder)
		outcome.Depth = -1 // A state that is few steps away may come late, or not at all.
	}
	outcome.Notes.Add(r.notes...)
	return outcome, err
}

func (r *runner) findSymmetry() {
	switch size := r.System.Instance().Network.Size(); {
	case !r.Symmetry || !r.Plan.Symmetric || size == 1:
	case slices.ContainsFunc(r.System.Rules().Rules, func(r *lts.Rule) bool { return r.Joint }):
		r.notes.Add("symmetry was not applied: it is for asynchronous algorithms and machines")
	case size > mostRenamed:
		r.notes.Add(fmt.Sprintf("symmetry was not applied: it handles up to %d nodes", mostRenamed))
	default:
		r.group = findGroup(r.System)
	}
}

// least returns the outcome with the shortest counterexample that is cheap to find. It is the same for any MaxSteps
// that admits it. It leaves in m the mode that it settled on.
func (r *runner) least(ctx context.Context, m *mode) (job.Outcome, error) {
	if m.PartialOrder && r.MaxSteps >= 0 {
		if outcome, err := r.exactly(ctx, *m, r.MaxSteps); err != nil || outcome.Stopped == "" {
			return outcome, err
		}
	}
	outcome, err := r.settle(ctx, m)
	if err != nil || outcome.Finding == nil || !m.PartialOrder {
		return outcome, err
	}
	exact, err := r.exactly(ctx, *m, outcome.Finding.Run.Len())
	if err == nil && exact.Finding != nil {
		outcome.Finding = exact.Finding
	} else if err == nil {
		outcome.Finding.Run = trim(ctx, r.System, &r.Plan.Claims[outcome.Finding.Claim], outcome.Finding.Run)
		r.notes.Add("under partial order, the counterexample may not be the shortest")
	}
	return outcome, err
}

// exactly searches the first levels without partial order, unless they hold too many states.
func (r *runner) exactly(ctx context.Context, m mode, steps int) (job.Outcome, error) {
	return r.aside(ctx, m, steps, r.ExactStates)
}

func (r *runner) aside(ctx context.Context, m mode, steps int, states uint64) (job.Outcome, error) {
	request := r.Search
	request.MaxSteps, request.MaxStates, request.Snapshots = steps, states, nil
	return r.attempt(ctx, request, mode{Symmetry: m.Symmetry})
}

// settle searches stage by stage, until one is not outgrown.
func (r *runner) settle(ctx context.Context, m *mode) (job.Outcome, error) {
	for {
		request, limit := r.Search, uint64(0)
		if m.PartialOrder {
			r.foresee(ctx, r.Stages[m.Stage].Calls)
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
		outcome, err := r.attempt(ctx, request, *m)
		if err != nil || !capped || outcome.Stopped != search.StateLimit(limit) {
			return outcome, err
		}
		if outcome.Finding != nil {
			outcome.Stopped = ""
			return outcome, nil
		}
		if err = r.advance(ctx, m, outcome.Depth); err != nil {
			return job.Outcome{}, err
		}
	}
}

// advance leaves a stage that was outgrown at some depth.
func (r *runner) advance(ctx context.Context, m *mode, depth int) (err error) {
	if r.Stages[m.Stage].Calls > 0 {
		m.PartialOrder, err = r.pays(ctx, *m, depth)
		if r.foreseen != nil || !r.needsOutlook() {
			m.Stage = uint8(len(r.Stages) - 1)
			return err
		}
	}
	m.Stage++
	return err
}

// needsOutlook is false on a one-way ring, where a node with a message and no timer is a stubborn set by itself.
func (r *runner) needsOutlook() bool {
	rules := r.System.Rules()
	return !rules.Cyclic || len(rules.Links) > rules.Processes || rules.Unordered ||
		slices.ContainsFunc(rules.Rules, func(r *lts.Rule) bool { return r.Handler != nil && r.Handler.Ready != nil })
}

func (r *runner) foresee(ctx context.Context, calls int) {
	if r.foreseen == nil && calls > r.calls && r.needsOutlook() {
		r.foreseen, r.calls = forecast(ctx, r.System, calls), calls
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

// attempt is one search in one mode.
func (r *runner) attempt(ctx context.Context, request job.Search, m mode) (job.Outcome, error) {
	if !m.Symmetry && !m.PartialOrder {
		return search.Run(ctx, request)
	}
	checks := &audit{group: r.group, claims: append([]judge.Claim{}, r.Plan.Claims...), passed: map[situation]bool{}}
	outcome, err := search.RunWith(ctx, request, tables.New(r.Job, r.System), func(cursor *tables.Cursor) search.Reducer {
		var reducer search.Reducer
		if m.PartialOrder {
			reducer.Ample = newChooser(cursor, r.Plan.Claims, r.foreseen).ample
		}
		if m.Symmetry {
			addSymmetry(&reducer, cursor, checks)
		}
		return reducer
	})
	if checks.refused.Load() {
		return job.Outcome{}, errAsymmetric
	}
	return outcome, err
}

func addSymmetry(reducer *search.Reducer, cursor *tables.Cursor, checks *audit) {
	c := checks.newCanon(cursor)
	reducer.Canonical, reducer.Inspect = c.canonical, checks.newAuditor(cursor).state
	if !checks.rules.Local() {
		reducer.Ample = func(from tables.Vector, steps []tables.Step, _ func(int) bool) []int { return c.distinct(from, steps) }
	}
}
