package sweep

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/topology"
)

// worker is one thread's share of a sweep.
type worker struct {
	job   *job.Job
	space *topology.Space
}

func newWorker(j *job.Job, space *topology.Space) *worker { return &worker{job: j, space: space} }

func (w *worker) cover(ctx context.Context, p *piece) {
	for index, instance := range w.space.Range(p.lo, p.hi) {
		if p.err = judgePlainly(ctx, w.job, index, instance, p); p.err != nil {
			return
		}
	}
}
