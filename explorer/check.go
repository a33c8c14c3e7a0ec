// Package explorer finds out whether an algorithm's properties hold.
//
// [Check] covers every instance, schedule and fault in a scope, and [Run] shows one execution. Package sample tries
// what is too large to enumerate, and package checktest serves go test.
package explorer

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/drive"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

// Check decides the selected properties on everything in the scope, smallest size first, and stops at the first size
// with a violation. When the context is done or a limit is reached, the result is inconclusive and says what was
// covered; that is not an error.
//
// The error is a [*ModelError] if the algorithm or a property is faulty. It wraps topology.ErrTooLarge if the job
// would take more than about a day and there is no deadline, shard or checkpoint.
func Check(ctx context.Context, algorithm spec.Spec, options Options) (*Result, error) {
	var settled records.Settled
	var driver *drive.Driver // It is read only if the work returns.
	result, err := Within(ctx, options.Memory, func(ctx context.Context) (*Result, error) {
		plan, err := algorithm.Plan(options.Scope)
		if err = cmp.Or(err, options.validate()); err != nil {
			return nil, err
		}
		driver = options.driver(plan)
		return check(ctx, driver, options, &settled)
	})
	if record := settled.After(algorithm.Name(), err); record != nil {
		return conclude(record), nil
	}
	if err == nil && result.Verdict == Inconclusive && driver.Unfinished != nil {
		result.Growth = findGrowth(ctx, options.Memory, driver)
	}
	return result, err
}

// ErrStopped is wrapped by the error of work that a limit or its context stopped before it had any result.
var ErrStopped = limit.ErrStopped

// Within holds any work to the limits that [Check] keeps: the context, and memory as in [Options]. The work's own context
// ends when either runs out. If the work does not then return within a second, Within does, with an error that wraps
// [ErrStopped] and names any of the algorithm's functions that is stuck. Go cannot end that goroutine.
func Within[T any](ctx context.Context, memory uint64, work func(context.Context) (T, error)) (T, error) {
	result, err := limit.Run(ctx, memory, work)
	if errors.Is(err, kernel.ErrExited) {
		err = &ModelError{Cause: err}
	}
	return result, err
}

func check(ctx context.Context, driver *drive.Driver, options Options, settled *records.Settled) (*Result, error) {
	plan := driver.Job.Plan
	driver.OnStored(options.TrustStored, options.Notify)
	driver.Settled = settled
	settled.Note(driver.Record, 0)
	_, hasDeadline := ctx.Deadline()
	err := driver.Prepare(ctx, hasDeadline || options.Shard.Count > 0 || options.Checkpoint != "")
	if err == nil && options.Shard.Count > 0 {
		err = driver.Record.Job.Fingerprint(plan)
	}
	if err == nil {
		defer watch(ctx, driver, options.Progress)()
		err = driver.Run(ctx)
	}
	if err != nil {
		return nil, explain(plan, err)
	}
	result := conclude(driver.Record)
	result.Resumed, result.Notes = driver.Resumed, append(result.Notes, driver.Notes...)
	if !driver.Record.Finished {
		result.Checkpoint = driver.SavedIn
	}
	if options.Shard.Count > 0 {
		result.Part = new(Part(records.Seal(driver.Record)))
	}
	return result, nil
}

func (o *Options) validate() error {
	_, err := ParseReduction(string(cmp.Or(o.Reduce, ReduceAuto)))
	return cmp.Or(err, job.CheckWorkers(o.Workers), job.CheckRounds(o.MaxRounds), job.CheckShard(o.Shard.Index, o.Shard.Count))
}

func (o *Options) driver(plan *spec.Plan) *drive.Driver {
	reduce, _ := ParseReduction(string(cmp.Or(o.Reduce, ReduceAuto))) // It has been validated.
	record := records.New(plan, reduce, o.MaxRounds)
	record.Shard, record.Shards = o.Shard.Index, max(1, o.Shard.Count)
	return &drive.Driver{
		Job: &job.Job{
			Plan: plan, MaxRounds: o.MaxRounds,
			PartialOrder: reduce.allows(ReducePartialOrder), Symmetry: reduce.allows(ReduceSymmetry), Stale: reduce.allows(ReduceStale),
			Thrifty: reduce == ReduceAuto,
		},
		Record: record, Workers: cmp.Or(o.Workers, runtime.GOMAXPROCS(0)),
		Memory: limit.Budget(o.Memory), MaxStates: o.MaxStates,
		Checkpoint: o.Checkpoint, Rescue: o.RescueCheckpoints, Every: cmp.Or(o.CheckpointEvery, usualSaveInterval),
	}
}

const usualSaveInterval = 30 * time.Second

// watch reports progress until the function that it returns is called.
func watch(ctx context.Context, driver *drive.Driver, show func(Progress)) (stop func()) {
	if show == nil {
		return func() {}
	}
	return limit.Every(ctx, 200*time.Millisecond, func() {
		show(Progress{
			Size: int(driver.Size.Load()), Instances: min(driver.Job.Instances.Load(), driver.Total),
			Total: driver.Total, States: driver.Job.States.Load(), Memory: limit.Held(),
		})
	})
}

// ModelError says that the algorithm or a property is faulty: it panicked, is impure, or read what it had not
// declared. No verdict is possible.
type ModelError struct {
	Cause error
	// Trace leads to the state in which it happens. It is nil if that is before the start, or unknown.
	Trace *counterexamples.Trace
	_     struct{}
}

// Error returns the cause's message.
func (e *ModelError) Error() string { return e.Cause.Error() }

// Unwrap returns the cause.
func (e *ModelError) Unwrap() error { return e.Cause }

func explain(plan *spec.Plan, err error) error {
	trace, faulty, cause := records.Explain(plan, err)
	if faulty {
		return &ModelError{Cause: cause, Trace: trace}
	}
	return cause
}

// DescribeScope says in one line what a check of the plan covers.
func DescribeScope(plan *spec.Plan) string { return records.DescribeScope(plan) }
