package engine

import (
	"cmp"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// leaveVacuous marks the claims of which a whole search with no violation has shown nothing.
func leaveVacuous(search job.Search, outcome *job.Outcome) error {
	claims, n := search.Plan.Claims, len(search.System.Instance().UIDs)
	// A version 1 snapshot records an end only by the claims that it exercised.
	ends := outcome.Ends || slices.ContainsFunc(claims, func(c judge.Claim) bool {
		return c.Kind == judge.End && slices.Contains(outcome.Exercised, c.Name)
	})
	if !ends {
		outcome.LeaveEndless(claims, n)
	}
	if len(outcome.Pruned) == 0 {
		return nil
	}
	bound, err := cutOff(search)
	if bound != "" {
		outcome.LeaveCutOff(claims, n, bound)
	}
	return err
}

// cutOff names a bound if the bounds let no run take a step of its own. Faults and idle steps do not count, since they
// show nothing of the algorithm.
func cutOff(search job.Search) (bound string, err error) {
	setting := search.System.Setting()
	setting.Faults = model.Faults{}
	sys, err := search.Plan.SystemIn(*search.System.Instance(), setting)
	if err != nil {
		return "", err
	}
	within := func(step kernel.Step, failure error) bool {
		var broken string
		if failure == nil {
			broken, failure = sys.Beyond(step.State)
		}
		bound, err = cmp.Or(bound, broken), cmp.Or(err, failure)
		return broken == "" && err == nil
	}
	for start, failure := range sys.Successors(nil) {
		if !within(start, failure) {
			continue
		}
		for first, failure := range sys.Successors(start.State) {
			if _, own := first.Action.Task(); within(first, failure) && own {
				if idle, err := sys.Idle(start.State, first.Action); !idle {
					return "", err
				}
			}
		}
	}
	return bound, err
}
