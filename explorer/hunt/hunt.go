// Package hunt looks for violations that lie too deep for an exhaustive check, and too rare for random runs.
//
// [Run] searches by novelty: it goes on first from the states in which the nodes do something that they have not done
// before. It can refute a property, but never prove one.
package hunt

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/explain"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/properties/spec"
)

// Options say where to hunt. The zero value hunts in the Spec's default scope, on every core, until the context is done.
type Options struct {
	Scope spec.Scope
	// Seed decides every choice. With one worker, the same seed gives the same hunt.
	Seed uint64
	// Workers is the number of searches that run side by side. Zero means one for each core.
	Workers int
	// Memory is as in [explorer.Options]. A search that fills its share makes way for one with another seed.
	Memory uint64
	// MaxStates ends the hunt once its searches have reached so many states in all. Zero is no limit.
	MaxStates uint64
	// Shard gives the hunt seeds that no other shard has. See [explorer.Merge].
	Shard explorer.Shard
	// Progress, if set, is called a few times a second, from one goroutine.
	Progress func(explorer.Progress)
	_        struct{}
}

// Run hunts until it finds a violation, which it shrinks, or the context is done, or no state is left to try. Without a
// violation the result is inconclusive, and its coverage says how much was still new towards the end.
//
// The error is an [*explorer.ModelError] if the algorithm or a property is faulty.
func Run(ctx context.Context, algorithm spec.Spec, options Options) (*explorer.Result, error) {
	var settled records.Settled
	result, err := explorer.Within(ctx, options.Memory, func(ctx context.Context) (*explorer.Result, error) {
		return run(ctx, algorithm, options, &settled)
	})
	if record := settled.After(algorithm.Name(), err); record != nil {
		return conclude(record, options), nil
	}
	return result, err
}

func run(ctx context.Context, algorithm spec.Spec, options Options, settled *records.Settled) (*explorer.Result, error) {
	plan, err := algorithm.Plan(options.Scope)
	if err = cmp.Or(err, job.CheckWorkers(options.Workers), job.CheckShard(options.Shard.Index, options.Shard.Count)); err != nil {
		return nil, err
	}
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	record := records.New(plan, "hunt", options.Seed)
	record.Job.Sampled, record.Job.Scope = true, fmt.Sprintf("a hunt with seed %d, within %s", options.Seed, record.Job.Scope)
	record.Shard, record.Shards, record.Hunt = options.Shard.Index, max(1, options.Shard.Count), &job.Hunt{Growth: []job.Reach{}}
	settled.Note(record, 0)
	h := &hunter{algorithm: algorithm, plan: plan, options: options, record: record, settled: settled, job: job.Job{Plan: plan}}
	if options.Shard.Count > 0 {
		err = record.Job.Fingerprint(plan)
	}
	if err == nil {
		defer h.watch(ctx)()
		err = h.run(ctx)
	}
	if err != nil {
		return nil, explain.Error(plan, err)
	}
	return conclude(record, options), nil
}

func conclude(record *records.Record, options Options) *explorer.Result {
	part := explorer.Part(records.Seal(record))
	result := part.Result()
	if options.Shard.Count > 0 && record.Shards > 0 {
		result.Part = &part
	}
	return result
}

// watch reports progress until the function that it returns is called.
func (h *hunter) watch(ctx context.Context) (stop func()) {
	if h.options.Progress == nil {
		return func() {}
	}
	began := time.Now()
	return limit.Every(ctx, 200*time.Millisecond, func() {
		progress := explorer.Progress{Size: h.plan.Sizes[len(h.plan.Sizes)-1], States: h.census.Report().States, Memory: limit.Held()}
		if deadline, timed := ctx.Deadline(); timed { // The time is all that tells how far a hunt has come.
			progress.Instances, progress.Total = uint64(time.Since(began)), uint64(deadline.Sub(began))
		}
		h.options.Progress(progress)
	})
}
