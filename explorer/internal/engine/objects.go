package engine

import (
	"context"
	"runtime/debug"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
)

// collector counts the searches that want fewer collections, and keeps the setting from before them.
var collector struct {
	sync.Mutex
	searches, before int
}

// collectSeldom lets garbage grow, within the memory limit, if a search has objects. Every replay leaves a whole object
// behind, and collecting those at Go's usual pace takes a third of the time.
func collectSeldom(search job.Search) (restore func()) {
	const percent = 400
	if search.System.Objects() == nil {
		return func() {}
	}
	collector.Lock()
	defer collector.Unlock()
	if collector.searches++; collector.searches == 1 {
		if collector.before = debug.SetGCPercent(percent); collector.before != 100 { // The user has chosen a pace.
			debug.SetGCPercent(collector.before)
		}
	}
	return func() {
		collector.Lock()
		defer collector.Unlock()
		if collector.searches--; collector.searches == 0 {
			debug.SetGCPercent(collector.before)
		}
	}
}

// auditObjects tests what a search took for granted when it merged the histories of objects. A violation needs only to
// happen again on objects that really take its steps. A whole graph needs the audit, and is unfinished without it.
func auditObjects(ctx context.Context, search job.Search, outcome *job.Outcome) error {
	sys := search.System
	if outcome.Finding != nil && sys.Objects() != nil {
		var state *kernel.State
		for i, step := range outcome.Finding.Run.Steps {
			again, err := sys.Apply(state, step.Action, kernel.Scripted(step.Coins))
			if err != nil {
				return &job.UserError{Err: err, System: sys, Run: kernel.Run{Steps: outcome.Finding.Run.Steps[:i]}}
			}
			state = again.State
		}
		return nil
	}
	for _, objects := range sys.Objects() {
		if advice := objects.Advise(ctx); advice != "" {
			outcome.Notes.Add(advice)
		}
		if outcome.Stopped != "" {
			continue
		}
		if err := objects.Audit(ctx, search.Workers); ctx.Err() != nil {
			outcome.Instances, outcome.Depth, outcome.Stopped = 0, -1, context.Cause(ctx).Error()+", during the audit of the objects"
		} else if err != nil {
			return &job.UserError{Err: err, System: sys}
		}
	}
	return nil
}
