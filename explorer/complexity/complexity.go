// Package complexity measures exactly what synchronous algorithms cost.
//
// [Measure] runs every instance of each size, and gives the best, mean and worst number of messages and of rounds
// beside the bounds that the algorithm claims. A [Report] writes itself as a table or as CSV; package chart draws it.
package complexity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/drive"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/explain"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Options say what to measure. The zero value takes each Spec's default sizes and networks, on every core.
type Options struct {
	// Scope must have no faults. Of its properties, only bounds on messages and rounds count.
	Scope spec.Scope
	// Workers is the number of threads. Zero means every core.
	Workers int
	// Memory is as in [explorer.Options].
	Memory uint64
	// MaxRounds gives up on a run. Zero means well above the Spec's round bound.
	MaxRounds int
	// Progress, if set, is called now and then, from the goroutine that called Measure. Its Memory is not filled in.
	Progress func(explorer.Progress)
	_        struct{}
}

// Report holds the costs of some algorithms. Its JSON is that of the command line.
type Report struct {
	Algorithms []Series `json:"algorithms"`
	// Stopped says why some sizes are missing. Those that are listed are exact.
	Stopped string `json:"stopped,omitempty"`
	_       struct{}
}

// Series is one algorithm's costs, by ascending size.
type Series struct {
	Algorithm string `json:"algorithm"`
	Scope     string `json:"scope"`
	// Claims are its bounds in words.
	Claims []string `json:"claims,omitempty"`
	Sizes  []Size   `json:"sizes"`
	_      struct{}
}

// Size is the costs over all instances of N nodes.
type Size struct {
	N         int    `json:"n"`
	Instances uint64 `json:"instances"`
	// Placements is as in [explorer.SizeResult].
	Placements *big.Int `json:"placements"`
	Messages   Cost     `json:"messages"`
	Rounds     Cost     `json:"rounds"`
	_          struct{}
}

// Cost is one measure at a size. Mean is over its instances, each counted once. Best and Worst are over all that was
// run, which includes the other placements and what the scope leaves open.
type Cost struct {
	Best  uint64   `json:"best"`
	Mean  *big.Rat `json:"mean"`
	Worst uint64   `json:"worst"`
	// Witness is the first instance that costs Worst, and WorstCase describes it.
	Witness   model.Instance `json:"-"`
	WorstCase string         `json:"worst_case"`
	// Claimed is nil if the algorithm claims no bound on the measure.
	Claimed *Bound `json:"claimed,omitempty"`
	// LowerBound, for messages on a bit-reversal ring, is how many any comparison-based election must send.
	LowerBound uint64 `json:"lower_bound,omitempty"`
	_          struct{}
}

// Bound is what an algorithm claims of a measure. Where that differs between instances, as a bound in terms of the
// diameter does, it is the widest range that any of them is allowed.
type Bound struct {
	Least int `json:"least"`
	// Most is nil if there is no upper bound.
	Most *int `json:"most,omitempty"`
	// Broken says that some instance is outside its own range.
	Broken bool `json:"broken"`
	_      struct{}
}

// Broken reports whether some instance is outside a claimed bound.
func (r *Report) Broken() bool {
	broken := func(c Cost) bool { return c.Claimed != nil && c.Claimed.Broken }
	return slices.ContainsFunc(r.Algorithms, func(series Series) bool {
		return slices.ContainsFunc(series.Sizes, func(s Size) bool { return broken(s.Messages) || broken(s.Rounds) })
	})
}

// Measure runs the algorithms on everything in the scope. When the context is done it returns the sizes that it has
// finished, which is not an error.
//
// It refuses an algorithm that is not synchronous, flips coins or has a run that does not end. The error is an
// [*explorer.ModelError] if the algorithm is faulty, and wraps [topology.ErrTooLarge] if the job would take more than
// about a day and the context has no deadline.
func Measure(ctx context.Context, algorithms []spec.Spec, options Options) (*Report, error) {
	result, err := explorer.Within(ctx, options.Memory, func(ctx context.Context) (*Report, error) {
		return measureAll(ctx, algorithms, options)
	})
	if errors.Is(err, explorer.ErrStopped) {
		return &Report{Algorithms: []Series{}, Stopped: err.Error()}, nil
	}
	return result, err
}

func measureAll(ctx context.Context, algorithms []spec.Spec, options Options) (*Report, error) {
	if len(algorithms) == 0 {
		return nil, errors.New("there is no algorithm to measure")
	} else if err := cmp.Or(job.CheckWorkers(options.Workers), job.CheckRounds(options.MaxRounds)); err != nil {
		return nil, err
	}
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	m := &meter{Options: options}
	plans, result := make([]*spec.Plan, len(algorithms)), new(Report)
	for i, algorithm := range algorithms {
		var err error
		if plans[i], err = algorithm.Plan(options.Scope); err != nil {
			return nil, err
		}
		if err = m.admit(ctx, plans[i]); err != nil {
			return nil, explain.Error(plans[i], err)
		}
	}
	for _, plan := range plans {
		series, err := m.series(ctx, plan)
		if result.Algorithms = append(result.Algorithms, series); errors.Is(err, errStopped) {
			result.Stopped = context.Cause(ctx).Error()
		} else if err != nil {
			return nil, explain.Error(plan, err)
		}
	}
	return result, nil
}

var errStopped = errors.New("the context is done")

type meter struct {
	Options
	done, total uint64
}

func (m *meter) admit(ctx context.Context, plan *spec.Plan) error {
	if kind := plan.Program.Signature().Kind; kind != kernel.KindSync {
		return fmt.Errorf("only a synchronous algorithm has one cost for each instance, and this one's model is %q", kind)
	}
	if faults := plan.Setting.Faults; faults.Total() > 0 {
		return fmt.Errorf("costs are measured without faults, but the scope allows %s", faults)
	}
	driver := m.driver(plan)
	_, patient := ctx.Deadline()
	err := driver.Prepare(ctx, patient)
	m.total += min(driver.Total, ^m.total)
	return err
}

func (m *meter) series(ctx context.Context, plan *spec.Plan) (series Series, _ error) {
	series = Series{Algorithm: plan.Name, Scope: records.DescribeScope(plan), Sizes: []Size{}}
	var whole records.Record
	defer func() { series.Scope += whole.DescribeBreadth() }()
	bounds := slices.DeleteFunc(slices.Clone(plan.Claims), func(c judge.Claim) bool {
		return c.Kind != judge.Cost || c.Cost.Phase != nil
	})
	for _, bound := range bounds {
		if bound.Statement != "" {
			series.Claims = append(series.Claims, bound.Statement)
		}
	}
	for _, n := range plan.Sizes {
		if ctx.Err() != nil {
			return series, errStopped
		}
		size, covered, err := m.size(ctx, plan, n, bounds)
		if err != nil {
			return series, err
		}
		if size.Instances > 0 {
			series.Sizes, whole.Sizes = append(series.Sizes, size), append(whole.Sizes, *covered)
		}
	}
	return series, nil
}

// size checks one size with the bounds as claims. A violation voids the costs, so it then starts again without that one.
func (m *meter) size(ctx context.Context, plan *spec.Plan, n int, bounds []judge.Claim) (Size, *records.Size, error) {
	judged := *plan
	judged.Sizes, judged.Claims, judged.Unselected = []int{n}, slices.Clone(bounds), slices.Concat(plan.Claims, plan.Unselected)
	broken := map[judge.Measure]bool{}
	size, record, err := m.check(ctx, &judged)
	for ; err == nil && record.Least != nil; size, record, err = m.check(ctx, &judged) {
		claim := slices.IndexFunc(judged.Claims, func(c judge.Claim) bool { return c.Name == record.Least.Trace.Violation.Property })
		broken[judged.Claims[claim].Cost.Measure] = true
		judged.Claims = slices.Delete(judged.Claims, claim, claim+1)
	}
	if err != nil {
		return Size{}, nil, err
	}
	covered := record.Size(n)
	if covered.Instances == 0 {
		return Size{}, covered, nil
	}
	space, err := plan.Space(n)
	if err != nil {
		return Size{}, nil, err
	}
	m.done += covered.Instances
	size.Instances, size.Placements = covered.Instances, covered.Placements
	size.Messages.settle(plan, covered.Messages)
	size.Rounds.settle(plan, covered.Rounds)
	size.Messages.LowerBound = comparisonBound(plan, size.Messages.Witness.Network)
	return size, covered, kernel.Guard(func() {
		size.Messages.Claimed = widest(space, size.Messages.Witness, bounds, judge.Messages, broken[judge.Messages])
		size.Rounds.Claimed = widest(space, size.Rounds.Witness, bounds, judge.Rounds, broken[judge.Rounds])
	})
}

// check takes a plan of one size, and returns with its record the instances that cost most.
func (m *meter) check(ctx context.Context, plan *spec.Plan) (Size, *records.Record, error) {
	size, driver := Size{N: plan.Sizes[0]}, m.driver(plan)
	driver.Measure = func(instances sweep.Instances, tally *job.Coverage) error {
		if tally.Messages.Runs < tally.Instances {
			return fmt.Errorf("at n = %d some run does not end, or not within the limit on rounds or the "+
				"model's bounds, so it has no cost", size.N)
		}
		size.Messages.offer(instances, tally.Messages)
		if size.Rounds.offer(instances, tally.Rounds); m.Progress != nil {
			m.Progress(explorer.Progress{Size: size.N, Instances: min(m.done+driver.Job.Instances.Load(), m.total), Total: m.total})
		}
		return nil
	}
	_, patient := ctx.Deadline()
	err := driver.Prepare(ctx, patient)
	if err == nil {
		err = driver.Run(ctx)
	}
	switch {
	case errors.Is(err, job.ErrBranches):
		err = fmt.Errorf("%w, so an instance has no one cost", err)
	case err == nil && driver.Record.Stopped != "":
		err = errStopped
	}
	return size, driver.Record, err
}

func (m *meter) driver(plan *spec.Plan) *drive.Driver {
	return &drive.Driver{
		Job: &job.Job{Plan: plan, MaxRounds: m.MaxRounds}, Record: records.New(plan), Workers: m.Workers,
		Memory: limit.Budget(m.Memory),
	}
}
