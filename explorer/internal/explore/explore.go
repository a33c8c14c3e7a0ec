// Package explore checks one instance that has a state graph. It picks the engine and the reductions that fit the
// claims.
package explore

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/cycles"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/tables"
)

// Instance searches one instance of an asynchronous algorithm, a machine, a field program, or a synchronous algorithm
// with coins or faults.
func Instance(ctx context.Context, search job.Search) (job.Outcome, error) {
	return cycles.Run(ctx, search, tables.New(search.Job, search.System))
}
