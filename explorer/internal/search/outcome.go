package search

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// StateLimit says that a search stopped at its limit of states.
func StateLimit(states uint64) string {
	return fmt.Sprintf("the limit of %s states was reached", humanize.Comma(int64(states)))
}

// MemoryLimit says that a search stopped at its limit of memory, or with none at the system's, and what filled it.
func MemoryLimit(bytes uint64, t *tables.Tables) string {
	if bytes == 0 {
		return "the system has no more memory: " + t.Growing()
	}
	return "the memory limit was reached: " + t.Growing()
}

// conclude reports on a search that has come to an end.
func (e *engine) conclude(why reason) (job.Outcome, error) {
	outcome := job.Outcome{Tally: e.tables.Tally(), Depth: e.depth - 1}
	outcome.Add(e.restored)
	outcome.States, outcome.Transitions = e.visited.Len(), e.transitions
	if e.expanded {
		outcome.Depth = e.depth
	}
	switch why {
	case complete:
		outcome.Instances = 1
	case suspected, deepEnough:
		outcome.States -= e.next.count
	case tooManyStates:
		// How far the workers got past the limit is left out, since it varies.
		outcome.States = e.request.MaxStates
		outcome.Stopped = StateLimit(e.request.MaxStates)
	case outOfMemory:
		outcome.OutOfMemory, outcome.Stopped = true, MemoryLimit(e.request.Memory, e.tables)
	default:
		outcome.Stopped = context.Cause(e.ctx).Error()
	}
	if e.now != nil && e.now.err != nil {
		return job.Outcome{}, e.fault(e.now)
	}
	if err := errors.Join(e.tables.Recheck(), e.journal.err); err != nil {
		return job.Outcome{}, err
	}
	found := e.now
	if found == nil && why != deepEnough {
		found = e.later
	}
	if found != nil {
		err := e.addFinding(&outcome, found)
		return outcome, err
	}
	if outcome.Stopped != "" && e.request.Snapshots != nil && e.depth >= 0 {
		// Only a level whose successors were all kept need not be expanded again.
		e.expanded = e.expanded && e.waiting.count > 0
		e.save()
	}
	return outcome, e.journal.err
}

func (e *engine) addFinding(outcome *job.Outcome, found *suspect) error {
	run, err := e.runTo(found)
	if errors.Is(err, errCancelled) {
		outcome.Stopped, outcome.Depth = context.Cause(e.ctx).Error(), min(outcome.Depth, found.depth-1)
		outcome.Notes.Add(fmt.Sprintf("a violation of %s was found, but the check stopped before its run was rebuilt",
			e.request.Plan.Claims[found.claim].Name))
		return nil
	}
	if err == nil {
		outcome.Finding = &job.Finding{Claim: found.claim, Run: run}
	}
	return err
}

// fault reports the user's error even if the run to it cannot be rebuilt, as happens when the code is impure.
func (e *engine) fault(found *suspect) error {
	run, err := e.runTo(found)
	if err != nil {
		run = kernel.Run{}
	}
	return &job.Fault{Err: found.err, System: e.request.System, Run: run}
}
