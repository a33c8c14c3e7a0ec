// Package expect measures exactly what algorithms that flip coins come to.
//
// [Measure] gives the least and the greatest, over schedulers and starts, of the probability of a goal and of the expected
// cost until it. A [Report] writes itself as a table or as CSV; package chart draws it.
package expect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/drive"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine/chance"
	"github.com/recount-checker/recount/explorer/internal/explain"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/judge/markov"
	"github.com/recount-checker/recount/properties/spec"
)

// Options say what to measure. The zero value takes the Spec's default sizes and its first goal.
type Options struct {
	// Scope's fairness plays no part, since every scheduler counts.
	Scope spec.Scope
	// Goal is the name of one of the Spec's goals, or of a property that says what runs come to.
	Goal string
	// Unit and Within, if set, replace the goal's own.
	Unit   properties.Unit
	Within *int
	// Workers, Memory and Progress are as in [explorer.Options]. Each instance takes one worker.
	Workers  int
	Memory   uint64
	Progress func(explorer.Progress)
	// MaxStates gives up on a size that has more states before the goal. Zero is no limit.
	MaxStates uint64
	_         struct{}
}

// Report holds the values of one goal, by ascending size. Its JSON is that of the command line.
type Report struct {
	Algorithm string          `json:"algorithm"`
	Scope     string          `json:"scope"`
	Goal      string          `json:"goal"`
	Unit      properties.Unit `json:"unit"`
	// Within, if set, is the number of steps to which the probabilities are limited.
	Within *int   `json:"within,omitempty"`
	Sizes  []Size `json:"sizes"`
	// Exact says that every size was measured, and that no value is an interval.
	Exact bool `json:"exact"`
	// Stopped says why some sizes are missing, and PrunedBy names the bounds that cut off some run before the goal.
	Stopped  string   `json:"stopped,omitempty"`
	PrunedBy []string `json:"pruned_by,omitempty"`
	// Miss shows why the expected cost is infinite, at the first size at which it is.
	Miss *Miss `json:"miss,omitempty"`
	_    struct{}
}

// Size is the values over all instances of N nodes.
type Size struct {
	N         int    `json:"n"`
	Instances uint64 `json:"instances"`
	// States counts those that runs reach before the goal.
	States      uint64 `json:"states"`
	Probability Range  `json:"probability"`
	Expected    Range  `json:"expected"`
	_           struct{}
}

// Range is the least and the greatest of a value.
type Range struct {
	Min, Max Value
	_        struct{}
}

// Value is a number that lies from Low to High, so it is exact if they are equal. Nil stands for infinity.
type Value struct{ Low, High *big.Rat }

// Exact reports whether the value is one number.
func (v Value) Exact() bool { return markov.Value(v).Exact() }

// String gives a fraction such as 48/7, or "inf", or an interval such as [6.857, 6.858].
func (v Value) String() string { return markov.Value(v).String() }

// Miss is a run that never reaches the goal, into a loop or an end that a scheduler can keep to.
type Miss struct {
	N         int  `json:"n"`
	Steps     int  `json:"steps"`
	LoopStart *int `json:"loop_start,omitempty"`
	// File is where the trace was saved, if the caller saved it.
	File  string                 `json:"file"`
	Trace *counterexamples.Trace `json:"-"`
	// order ranks those of one size.
	order string
}

// Measure covers everything in the scope. When a limit is reached it returns the sizes that it has finished, which is not
// an error. Its errors are those of [explorer.Check].
func Measure(ctx context.Context, algorithm spec.Spec, options Options) (*Report, error) {
	if err := job.CheckWorkers(options.Workers); err != nil {
		return nil, err
	} else if options.Within != nil && *options.Within < 0 {
		return nil, fmt.Errorf("the number of steps is %d, which is negative", *options.Within)
	}
	m := &meter{Options: options, report: Report{Algorithm: algorithm.Name(), Sizes: []Size{}}}
	_, err := explorer.Within(ctx, options.Memory, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, m.measure(ctx, algorithm)
	})
	m.Lock() // Work that was abandoned may still be running.
	defer m.Unlock()
	report := m.report
	if errors.Is(err, explorer.ErrStopped) {
		report.Stopped = err.Error()
	} else if err != nil {
		return nil, err
	}
	report.Exact = report.Stopped == "" && !slices.ContainsFunc(report.Sizes, func(s Size) bool {
		return !s.Probability.Min.Exact() || !s.Probability.Max.Exact() || !s.Expected.Min.Exact() || !s.Expected.Max.Exact()
	})
	return &report, nil
}

type meter struct {
	Options
	sync.Mutex
	report Report
	// size and miss are for the size at hand. Size is nil until an instance has been measured.
	size *Size
	miss *Miss
}

func (m *meter) measure(ctx context.Context, algorithm spec.Spec) error {
	plan, err := algorithm.Plan(m.Scope)
	if err != nil {
		return err
	}
	return explain.Error(plan, m.measureSizes(ctx, *plan))
}

// measureSizes has the driver of checks go through the instances, with one claim that is only measured.
func (m *meter) measureSizes(ctx context.Context, plan spec.Plan) error {
	goal, err := plan.Goal(m.Goal)
	if err != nil {
		return err
	}
	goal.Unit, goal.Within = cmp.Or(judge.Unit(m.Unit), goal.Unit), cmp.Or(m.Within, goal.Within)
	plan.Claims = []judge.Claim{goal.Claim(goal.Name, judge.ChanceBound{})}
	scope := records.DescribeScope(&plan) + ", every scheduler, fair or not"
	m.Lock()
	m.report.Scope, m.report.Goal, m.report.Unit, m.report.Within = scope, goal.Name, properties.Unit(goal.Unit), goal.Within
	m.Unlock()
	_, patient := ctx.Deadline()
	if err = m.driver(plan, plan.Sizes...).Prepare(ctx, patient); err != nil {
		return err
	}
	gauged := chance.WithGauge(ctx, func(sys *kernel.System, p *markov.Process, take func(*markov.Path) (kernel.Run, error)) error {
		return m.gauge(ctx, plan, sys, p, take)
	})
	var whole records.Record
	for _, n := range plan.Sizes {
		driver := m.driver(plan, n)
		if err = m.run(gauged, driver, patient); err != nil {
			return err
		}
		covered := driver.Record.Size(n)
		m.Lock()
		if m.report.Stopped = driver.Record.Stopped; m.report.Stopped == "" && m.size != nil {
			m.size.Instances, m.size.States, whole.Sizes = covered.Instances, covered.States, append(whole.Sizes, *covered)
			m.report.Sizes, m.report.Scope = append(m.report.Sizes, *m.size), scope+whole.DescribeBreadth()
			m.report.Miss, m.size = cmp.Or(m.report.Miss, m.miss), nil
			(*job.Names)(&m.report.PrunedBy).Add(covered.Pruned...)
		}
		m.Unlock()
		if driver.Record.Stopped != "" {
			return nil
		}
	}
	if len(whole.Sizes) == 0 {
		return errors.New("the scope has no instance")
	}
	return nil
}

func (m *meter) driver(plan spec.Plan, sizes ...int) *drive.Driver {
	plan.Sizes = sizes
	return &drive.Driver{
		Job: &job.Job{Plan: &plan}, Record: records.New(&plan), Workers: cmp.Or(m.Workers, runtime.GOMAXPROCS(0)),
		Memory: limit.Budget(m.Memory), MaxStates: m.MaxStates,
	}
}

func (m *meter) run(ctx context.Context, driver *drive.Driver, patient bool) error {
	if err := driver.Prepare(ctx, patient); err != nil {
		return err
	}
	if m.Progress != nil {
		defer limit.Every(ctx, 200*time.Millisecond, func() {
			m.Progress(explorer.Progress{
				Size: int(driver.Size.Load()), Instances: min(driver.Job.Instances.Load(), driver.Total), Total: driver.Total,
				States: driver.Job.States.Load(), Memory: limit.Held(),
			})
		})()
	}
	return driver.Run(ctx)
}

// gauge takes in one instance.
func (m *meter) gauge(
	ctx context.Context, plan spec.Plan, sys *kernel.System, p *markov.Process, take func(*markov.Path) (kernel.Run, error),
) error {
	size, within := Size{N: len(sys.Instance().UIDs)}, plan.Claims[0].Chance.Goal.Within
	for i, value := range size.values() {
		q := markov.Question{Expected: i >= 2, Greatest: i%2 == 1}
		if !q.Expected {
			q.Within = within
		}
		answer, _, err := p.Answer(ctx, q)
		if *value = Value(answer); err != nil {
			return err
		}
	}
	var miss *Miss
	if size.Expected.Max.Low == nil {
		run, err := take(p.Missing())
		if err != nil {
			return err
		}
		miss = &Miss{N: size.N, Steps: run.Len(), order: fmt.Sprint(sys.Instance().Network.Layout(), sys.Instance().UIDs, sys.Instance().Root)}
		if miss.Trace, err = counterexamples.RecordIf(limit.Fits, &plan, sys, run); err != nil {
			return err
		}
		miss.LoopStart = miss.Trace.LoopStart
	}
	m.Lock()
	defer m.Unlock()
	m.size = cmp.Or(m.size, &size)
	for i, value := range m.size.values() {
		extreme, other := slices.MinFunc[[]*big.Rat], size.values()[i]
		if i%2 == 1 {
			extreme = slices.MaxFunc
		}
		*value = Value{extreme([]*big.Rat{value.Low, other.Low}, markov.Compare), extreme([]*big.Rat{value.High, other.High}, markov.Compare)}
	}
	if miss != nil && (m.miss == nil || cmp.Or(cmp.Compare(miss.Steps, m.miss.Steps), cmp.Compare(miss.order, m.miss.order)) < 0) {
		m.miss = miss
	}
	return nil
}

// values lists the least and the greatest probability, and then the same of the expected cost.
func (s *Size) values() [4]*Value {
	return [4]*Value{&s.Probability.Min, &s.Probability.Max, &s.Expected.Min, &s.Expected.Max}
}
