package sample

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/explore"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// One run in searchEvery, on at most searchedNodes nodes, searches up to searchedStates states for loops.
const (
	searchEvery    = 4
	searchedNodes  = 5
	searchedStates = 10_000
)

// searchLoops looks through a small instance's whole graph. A fair loop that needs an exact order of steps is one that
// random schedules almost never close.
func (t *trial) searchLoops(sys *kernel.System) error {
	liveness := slices.ContainsFunc(t.plan.Claims, func(c judge.Claim) bool { return c.Kind == judge.Liveness })
	if !liveness || t.lockStep() || len(sys.Instance().UIDs) > searchedNodes {
		return nil
	}
	outcome, err := explore.Instance(t.ctx, job.Search{Job: &t.searches, System: sys, Workers: 1, MaxStates: searchedStates, MaxSteps: -1})
	switch {
	case err != nil:
		return err
	case outcome.Finding != nil && outcome.Stopped == "":
		t.found = &failure{sys, outcome.Finding.Run, outcome.Finding.Claim}
	case outcome.Stopped == "":
		t.tried["instances searched whole for loops"]++
	}
	return t.ctx.Err()
}
