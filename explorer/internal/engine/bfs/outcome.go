package bfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// memoryLimit says that a search stopped at its limit of memory, or with none at the system's, and what filled it.
func memoryLimit(bytes uint64, t *tables.Tables) string {
	if bytes == 0 {
		return "the system has no more memory: " + t.Growing()
	}
	return "the memory limit was reached: " + t.Growing()
}

// Conclude reports on a search that has come to an end. Unless it was superseded, that includes its candidate's run.
func (e *Engine) Conclude() (job.Outcome, error) {
	outcome := job.Outcome{Coverage: e.tables.Coverage(), Depth: e.depth - 1}
	outcome.Add(e.restored)
	outcome.States, outcome.Transitions = e.visited.Len(), e.transitions
	if e.expanded && e.enough == nil {
		outcome.Depth = e.depth
	}
	if e.workers[0].reducer.Stale != nil && !e.Idle {
		outcome.Depth = e.Sure - 1
	}
	if was := outcome.Coverage; e.Doubt > 0 { // It has exercised no claim, but its actions were not "never taken".
		outcome.Coverage = job.Coverage{
			States: was.States, Transitions: was.Transitions, Verbs: was.Verbs, Moves: was.Moves, SentKinds: was.SentKinds,
		}
	}
	why := cmp.Or(reason(e.halt.Load()), e.why)
	switch why {
	case complete:
		outcome.Instances = 1
	case foundCandidate, deepEnough:
		if e.enough == nil {
			outcome.States -= e.next.count
		} else {
			outcome.States, outcome.Transitions = min(outcome.States, cmp.Or(e.request.MaxStates, outcome.States)), e.transitions+e.pending
		}
	case tooManyStates:
		// How far the workers got past the limit is left out, since it varies.
		outcome.States, outcome.OutOfStates = e.request.MaxStates, true
		outcome.Stopped = fmt.Sprintf("the limit of %s states was reached", humanize.Comma(int64(outcome.States)))
	default:
		e.explainHalt(&outcome, why)
	}
	found := e.now
	if found == nil && (why != deepEnough || e.enough != nil) {
		found = e.later
	}
	if e.superseded {
		found = nil
	}
	// Repeating the calls can outlast the time limit, and nothing will rely on a search that is neither finished nor saved.
	if found == nil && (why != cancelled || e.request.Snapshots != nil) || found != nil && found.err == nil {
		if err := errors.Join(e.tables.Recheck(), e.journal.err); err != nil {
			return job.Outcome{}, err
		}
	}
	if found != nil {
		err := e.Report(&outcome, found.claim, found.err, func() (kernel.Run, error) { return e.runTo(found) })
		if outcome.Finding == nil {
			outcome.Depth = min(outcome.Depth, found.depth-1)
		}
		return outcome, err
	}
	if outcome.Stopped != "" && e.request.Snapshots != nil && e.depth >= 0 {
		e.saveUnfinished()
	}
	return outcome, e.journal.err
}

func (e *Engine) explainHalt(outcome *job.Outcome, why reason) {
	if outcome.Instances, outcome.OutOfMemory = 0, why == outOfMemory; outcome.OutOfMemory {
		outcome.Stopped = memoryLimit(e.request.Memory, e.tables)
	} else {
		outcome.Stopped = context.Cause(e.ctx).Error()
	}
}

// Report adds to an outcome the violation of a claim, or returns a failure of the user's code, with the run that rebuild
// returns. Rebuild should ask Interrupted at each step. A failure is reported even if its run cannot be rebuilt, as
// happens when the code is impure.
func (e *Engine) Report(outcome *job.Outcome, claim int, failure error, rebuild func() (kernel.Run, error)) error {
	// What was found just before a limit is still worth reporting, so the work may go on for a moment after it.
	const grace = 300 * time.Millisecond
	outer := e.ctx
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(outer))
	defer cancel(nil)
	defer context.AfterFunc(outer, func() { time.AfterFunc(grace, func() { cancel(context.Cause(outer)) }) })()
	// A repeated search fitted before, and may keep levels in the memory that is left.
	e.spare = min(mostHistoryBytes, e.Spare())
	e.ctx, e.retracing, e.budget.limit, e.ignoresOverfull = ctx, true, 0, e.request.Overfull.Load()
	e.halt.Store(uint32(running))
	run, err := rebuild()
	if err != nil {
		run = kernel.Run{}
	}
	switch why := reason(e.halt.Load()); {
	case failure != nil:
		return &job.UserError{Err: failure, System: e.request.System, Run: run}
	case err == nil:
		outcome.Finding = &job.Finding{Claim: claim, Run: run}
	case why >= cancelled:
		e.explainHalt(outcome, why)
		outcome.Notes.Add(fmt.Sprintf("a violation of %s was found, but the check stopped before its run was rebuilt",
			e.request.Plan.Claims[claim].Name))
		return nil
	}
	return err
}
