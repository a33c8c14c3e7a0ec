// Package sweep runs a deterministic synchronous algorithm, without faults, on every instance of one size.
//
// Its results are those of judging the instances one by one, in order, through kernel and judge. Nothing depends on
// the number of workers, or on how the instances are divided among calls.
package sweep

import (
	"context"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/topology"
)

// Sweep covers the instances of one space. It keeps its tables from one call to the next, and is not safe for
// concurrent use.
type Sweep struct {
	job     *job.Job
	space   *topology.Space
	workers []*worker
}

// New prepares a sweep on so many threads, at least one.
func New(j *job.Job, space *topology.Space, workers int) *Sweep {
	return &Sweep{job: j, space: space, workers: make([]*worker, max(workers, 1))}
}

// Range covers the instances from lo up to hi. If maxSteps is not negative, only a counterexample of at most so many
// steps matters. Then, as when there is a finding, the tally holds only the number of instances.
//
// When the context is done, Range returns promptly with only Stopped set. Its errors are [job.ErrBranches] and
// [*job.Fault].
func (s *Sweep) Range(ctx context.Context, lo, hi uint64, maxSteps int) (job.Outcome, error) {
	if count := s.space.Count(); count.IsUint64() {
		hi = min(hi, count.Uint64())
	}
	lo = min(lo, hi)
	total := &piece{lo: lo, hi: lo, maxSteps: maxSteps}
	for total.hi < hi && total.err == nil && ctx.Err() == nil {
		s.extend(ctx, total, hi)
	}
	switch {
	case ctx.Err() != nil:
		return job.Outcome{Stopped: context.Cause(ctx).Error(), Depth: -1}, nil
	case total.err != nil:
		return job.Outcome{Depth: -1}, total.err
	case total.maxSteps >= 0:
		total.tally = job.Tally{}
	}
	total.tally.Instances = hi - lo
	return job.Outcome{Tally: total.tally, Finding: total.finding, Depth: -1}, nil
}

// extend adds to total the instances up to hi, or up to the first piece that fails.
//
// A piece starts with the limit on steps that earlier pieces had reached by then, which may be looser than the one that
// it would get in turn. If it fails under a looser limit, the failure may lie beyond what matters: extend then returns
// early, for the piece to be done again.
func (s *Sweep) extend(ctx context.Context, total *piece, hi uint64) {
	queue := newQueue(total, hi, s.pieceSize(hi-total.hi))
	var group sync.WaitGroup
	for i := range s.workers[:min(uint64(len(s.workers)), queue.pieces())] {
		group.Go(func() {
			if s.workers[i] == nil {
				s.workers[i] = newWorker(s.job, s.space)
			}
			for p := queue.take(); p != nil && ctx.Err() == nil; p = queue.take() {
				s.workers[i].cover(ctx, p)
				s.job.Instances.Add(p.hi - p.lo)
				queue.finish(p)
			}
		})
	}
	group.Wait()
}

// pieceSize gives each worker many pieces, so that all finish at about the same time.
func (s *Sweep) pieceSize(instances uint64) uint64 {
	const piecesPerWorker, least = 16, 4
	return max(instances/uint64(piecesPerWorker*len(s.workers)), least)
}
