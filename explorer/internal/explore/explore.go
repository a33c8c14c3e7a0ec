// Package explore checks one instance that has a state graph.
package explore

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/reduce"
)

// Instance searches one instance of an asynchronous algorithm, a machine, a field program, or a synchronous algorithm
// with coins or faults.
func Instance(ctx context.Context, search job.Search) (job.Outcome, error) {
	outcome, err := reduce.Run(ctx, search)
	if err == nil && outcome.Instances == 1 && outcome.Finding == nil {
		err = leaveVacuous(search, &outcome)
	}
	return outcome, err
}
