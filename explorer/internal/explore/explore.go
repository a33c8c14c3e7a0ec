// Package explore checks one instance that has a state graph. It picks the engine that fits the claims.
package explore

import (
	"context"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/reduce"
	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/properties/judge"
)

// Instance searches one instance of an asynchronous algorithm, a machine, a field program, or a synchronous algorithm
// with coins or faults.
func Instance(ctx context.Context, search job.Search) (job.Outcome, error) {
	outcome, err := run(ctx, search)
	if err == nil && outcome.Instances == 1 && outcome.Finding == nil {
		err = leaveVacuous(search, &outcome)
	}
	return outcome, err
}

func run(ctx context.Context, search job.Search) (job.Outcome, error) {
	live := slices.ContainsFunc(search.Plan.Claims, func(c judge.Claim) bool { return c.Kind == judge.Liveness })
	if !live && cycles.Needed(search) {
		return cycles.Run(ctx, search, tables.New(search.Job, search.System), nil)
	}
	return reduce.Run(ctx, search)
}
