// Package reduce searches a smaller graph that gives the same verdict: by dropping the messages that their receivers ignore
// for good, by partial order, which takes one order of steps that commute, and by symmetry, which keeps one of the states
// that differ only in the nodes' names.
package reduce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// mode is one way to search. A snapshot records it.
type mode struct {
	Symmetry, PartialOrder, Stale bool
	// Modest says that there is no may-analysis, whatever the stage, and Dear that symmetry was given up for its cost.
	Modest, Dear bool
	Stage        uint8
}

// inexact reports whether a state's level may differ from the length of the shortest run to it.
func (m mode) inexact() bool { return m.PartialOrder || m.Stale }

func (m mode) reduces() bool { return m.Symmetry || m.inexact() }

type runner struct {
	job.Search
	Effort
	// live says that some claim needs package cycles.
	live bool
	// first has every reduction that is allowed and sound.
	first mode
	// earlier spares a search the calls that those before it made.
	earlier  *tables.Calls
	symmetry *symmetry
	// unrenamed is for the searches without symmetry.
	unrenamed *values
	// may is the may-analysis, if one has been found within the calls allowed so far.
	may   *mayAnalysis
	calls int
	// dropped says that the latest search with Stale dropped a message.
	dropped bool
	notes   job.Names
	// saved is the rest of the snapshot to resume, if any.
	saved io.Reader
}

var (
	errAsymmetric   = errors.New("a property or a bound tells the nodes apart, or there are too many situations to check that none does")
	errDearSymmetry = errors.New("it would take longer than searching without it")
	errDearStale    = errors.New("dropping stale messages would take longer than keeping them")
)

// Run searches with the reductions that the job allows and that are sound for it.
func Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	return usualEffort.Run(ctx, request)
}

// Run is the package's [Run] with this effort.
func (e Effort) Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	r, rules := &runner{Search: request, Effort: e, live: cycles.Needed(request), earlier: new(tables.Calls)}, request.System.Rules()
	r.unrenamed = newValues(nil)
	r.findSymmetry()
	r.first = mode{Symmetry: r.symmetry != nil, PartialOrder: request.PartialOrder && rules.Local(), Stale: request.Stale && dropsStale(rules)}
	decide := r.least
	if r.live {
		// Some orders of steps keep channels shorter than others, and so would not show that the bound cuts runs off.
		decide, r.first.PartialOrder = r.liveness, r.first.PartialOrder && rules.Bound == 0
	}
	m, err := r.resume()
	if err != nil {
		return job.Outcome{}, err
	}
	outcome, err := decide(ctx, &m)
	r.describe(&outcome, m)
	return outcome, err
}

// describe says in an outcome how it came about.
func (r *runner) describe(outcome *job.Outcome, m mode) {
	switch {
	case m.Symmetry:
		outcome.Reductions.Add(job.Symmetry)
	case m.Dear:
		r.notes.Add("symmetry was not applied: " + errDearSymmetry.Error())
	case r.live && !m.reduces() && r.first.reduces():
		r.notes.Add("no reduction was applied, since none helps to decide liveness here")
	case r.first.Symmetry:
		r.notes.Add("symmetry was not applied: " + errAsymmetric.Error())
	}
	if m.PartialOrder {
		outcome.Reductions.Add(job.PartialOrder)
		outcome.Depth = -1 // A state that is few steps away may come late, or not at all.
	}
	if m.Stale && (r.dropped || outcome.Finding != nil) {
		outcome.Reductions.Add(job.Stale)
	}
	if m.Stale && r.dropped { // What was dropped could have been delivered, or have suffered these.
		faults := r.System.Setting().Faults
		outcome.Verbs.Add(string(kernel.Deliver))
		outcome.Verbs.Add(kernel.FaultVerbs(model.Faults{Loss: faults.Loss, Dup: faults.Dup})...)
	}
	outcome.Notes.Add(r.notes...)
}

func (r *runner) findSymmetry() {
	switch size := r.System.Instance().Network.Size(); {
	case !r.Symmetry || !r.Plan.Symmetric || size == 1 || r.System.Rules().Rounds:
	case slices.ContainsFunc(r.System.Rules().Rules, func(r *lts.Rule) bool { return r.Joint }):
		r.notes.Add("symmetry was not applied: it is for asynchronous algorithms and machines")
	case size > mostRenamed:
		r.notes.Add(fmt.Sprintf("symmetry was not applied: it handles up to %d nodes", mostRenamed))
	default:
		if g := findGroup(r.System); g != nil {
			r.symmetry = &symmetry{caller{g, newValues(g), append([]judge.Claim{}, r.Plan.Claims...)}, map[handlerCall]bool{}}
		}
	}
}
