// Package engine checks one instance that has a state graph.
package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/recount-checker/recount/explorer/internal/engine/chance"
	"github.com/recount-checker/recount/explorer/internal/engine/layers"
	"github.com/recount-checker/recount/explorer/internal/engine/reduce"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// Instance searches one instance of an asynchronous algorithm, a machine, a field program, or a synchronous algorithm
// with coins or faults.
func Instance(ctx context.Context, search job.Search) (job.Outcome, error) {
	if outcome, decided := layers.Run(ctx, search); decided {
		return outcome, nil
	}
	defer collectSeldom(search)()
	outcome, err := chance.Run(ctx, search, reduce.Run)
	if errors.Is(err, tables.ErrInterrupted) { // A limit passed within a wide step of work that follows the search.
		return job.Outcome{Stopped: cmp.Or(context.Cause(ctx), limit.ErrMemory).Error(), Depth: -1}, nil
	}
	if err == nil {
		err = auditObjects(ctx, search, &outcome)
	}
	if err == nil && outcome.Instances == 1 && outcome.Finding == nil {
		err = leaveVacuous(search, &outcome)
	}
	return outcome, err
}
