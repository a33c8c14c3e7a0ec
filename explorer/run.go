package explorer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/engine/walk"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

// The limits of one execution, in node states and channels summed over its steps.
const (
	// mostHeldCells keeps a run that is held whole within about a gigabyte.
	mostHeldCells = 40_000_000
	// mostTracedCells keeps a trace within what can be read back.
	mostTracedCells = 1_000_000
	// A step that is held and traced takes about so many bytes, and so many more for each cell.
	stepBytes, cellBytes = 1400, 100
)

// HeapLimit returns the setting for [runtime/debug.SetMemoryLimit] that keeps a program within so many bytes while it
// writes a result. Work that is under way sets the limit for itself.
func HeapLimit(memory uint64) int64 { return limit.Heap(memory) }

// mostRetracedNodes is the largest run that is made again to get the trace that leads to a panic.
const mostRetracedNodes = 200

// RunOptions say which execution [Run] shows.
type RunOptions struct {
	// Scope gives the instance: the first of its largest size, which by default has ascending UIDs.
	Scope spec.Scope
	// Seed decides the schedule, the coins and the faults.
	Seed uint64
	// MaxRounds gives up after so many rounds or steps. Zero means well above the Spec's round bound.
	MaxRounds int
	// Memory is as in [Options].
	Memory uint64
	_      struct{}
}

// Execution is one run of an algorithm. Its JSON is that of the command line.
type Execution struct {
	Algorithm string `json:"algorithm"`
	Scope     string `json:"scope"`
	// Ended says that the run came to its end. Otherwise Reason says why not, unless it violated a property.
	Ended  bool   `json:"ended"`
	Reason string `json:"reason,omitempty"`
	// Steps counts every step after the start. Rounds leaves out faults, optional events and the environment's acts.
	Steps    uint64 `json:"steps"`
	Rounds   uint64 `json:"rounds"`
	Messages uint64 `json:"messages"`
	// Leaders are the UIDs of the leaders that have not crashed, in the last state.
	Leaders []model.UID     `json:"leaders"`
	Nodes   []NodeResult    `json:"nodes"`
	Shared  json.RawMessage `json:"shared,omitempty"`
	// Counterexample is set if the run violates a property, and the run then stops there.
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	// Instance is what it ran on, and Severed the links that are cut in the last state.
	Instance model.Instance `json:"-"`
	Severed  []int          `json:"-"`
	// Trace is nil for a run of more than about a million node states.
	Trace *counterexamples.Trace `json:"-"`
	_     struct{}
}

// NodeResult is a node's last state.
type NodeResult struct {
	UID     model.UID       `json:"uid"`
	Name    string          `json:"name,omitempty"`
	State   json.RawMessage `json:"state"`
	Leader  bool            `json:"leader,omitempty"`
	Group   string          `json:"group,omitempty"`
	Crashed bool            `json:"crashed,omitempty"`
	_       struct{}
}

// Run makes one execution, and judges the selected properties on it. Its errors are those of [Check].
func Run(ctx context.Context, algorithm spec.Spec, options RunOptions) (*Execution, error) {
	e, err := Within(ctx, options.Memory, func(ctx context.Context) (*Execution, error) { return runOnce(ctx, algorithm, options) })
	if errors.Is(err, ErrStopped) {
		return &Execution{Algorithm: algorithm.Name(), Scope: "one run", Reason: err.Error(), Leaders: []model.UID{}, Nodes: []NodeResult{}}, nil
	}
	return e, err
}

func runOnce(ctx context.Context, algorithm spec.Spec, options RunOptions) (*Execution, error) {
	plan, err := algorithm.Plan(options.Scope)
	if err = cmp.Or(err, job.CheckRounds(options.MaxRounds)); err != nil {
		return nil, err
	}
	execution, err := execute(ctx, &job.Job{Plan: plan, MaxRounds: options.MaxRounds}, options.Seed)
	if err != nil {
		return nil, explain(plan, err)
	}
	return execution, nil
}

func execute(ctx context.Context, j *job.Job, seed uint64) (*Execution, error) {
	plan, n := j.Plan, slices.Max(j.Plan.Sizes)
	instance, err := plan.Instances.One(plan.Class, plan.Program.Signature().Knows, n)
	if err != nil {
		return nil, err
	}
	sys, err := plan.System(instance)
	if err != nil {
		return nil, err
	}
	e := &Execution{
		Algorithm: plan.Name, Instance: *sys.Instance(), Leaders: []model.UID{},
		Scope: fmt.Sprintf("one run, n = %d%s, seed %d", n, records.DescribeSetting(plan), seed),
	}
	if syncrun.Accepts(plan) {
		// Only this run can tell whether it is short enough to make again, keeping every state.
		outline, err := syncrun.Run(ctx, j, sys, walk.Steady(seed).Coins)
		if long := uint64(n)*outline.Rounds > mostTracedCells; err == nil && (long || ctx.Err() != nil) {
			e.Steps = outline.Rounds
			return e, e.summarise(plan, &outline, kernel.Healthy(outline.Final), 0)
		} else if err != nil && !errors.Is(err, job.ErrRevokes) && (n > mostRetracedNodes || syncrun.IsImpurity(err)) {
			return nil, err
		}
	}
	return e, e.walk(ctx, j, sys, seed)
}

// summarise reports a run by its totals and its last state.
func (e *Execution) summarise(plan *spec.Plan, run *syncrun.Result, last *kernel.State, faults int) error {
	e.Rounds, e.Messages, e.Ended = run.Rounds, run.Messages, run.Ended
	if run.Violation != nil {
		e.Counterexample = &Counterexample{
			Property: plan.Claims[run.Violated].Name, N: kernel.RolesOf(plan.Program).Size(len(e.Instance.UIDs)),
			Steps: run.Violation.Step, Faults: faults, Message: run.Violation.Sentence(&e.Instance), Trace: e.Trace,
		}
		if run.Violation.Endless {
			e.Counterexample.LoopStart = &run.LoopStart
		}
	} else if !e.Ended {
		e.Reason = cmp.Or(run.Stopped, fmt.Sprintf("it repeats for ever from step %d", run.LoopStart))
	}
	return e.show(plan, last)
}

// walk makes the run through the rules, and keeps every state. If it turns out too long for that, it is judged as it goes by.
func (e *Execution) walk(ctx context.Context, j *job.Job, sys *kernel.System, seed uint64) error {
	cells := sys.Rules().Processes + len(sys.Rules().Links)
	var most int
	if err := kernel.Guard(func() { most = j.RoundLimit(sys.Instance()) }); err != nil {
		return err
	}
	if j.MaxRounds == 0 && sys.Rules().Local() { // A step is then one node's, and n rounds of all are usual.
		most = max(most, int(min(int64(cells)*int64(cells), 1<<30)))
	}
	var made *walk.Walk
	var err error
	if walker := walk.On(ctx, sys, j.Plan.Claims, most); syncrun.CanFollow(j.Plan) {
		held := min(most, mostTracedCells/cells)
		for held > 0 && !limit.Fits(uint64(held)*uint64(stepBytes+cellBytes*cells)) {
			held /= 2
		}
		made, err = walker.Stream(j, seed, held)
	} else {
		walker.MaxSteps = min(most, mostHeldCells/cells)
		made, err = walker.Sample(nil, walk.Steady(seed))
	}
	switch {
	case err != nil:
		return err
	case made.Long != nil:
		e.Steps = uint64(made.Steps)
		return e.summarise(j.Plan, &made.Long.Result, made.Long.Last, made.Long.Faults)
	case len(made.Run.Steps) == 0:
		return fmt.Errorf("the run cannot start: %s", made.Stopped)
	}
	run := made.Run
	outline := syncrun.Result{Stopped: made.Stopped, LoopStart: run.LoopStart, Violated: made.Claim, Violation: made.Violation}
	if cells*run.Len() <= mostTracedCells {
		if e.Trace, err = counterexamples.RecordIf(limit.Fits, j.Plan, sys, run); err == nil && e.Trace.Omitted > 0 {
			e.Trace = nil
		}
	}
	if err == nil {
		outline.Ended, err = sys.Ended(run.Last())
	}
	if err != nil {
		return &job.UserError{Err: err, System: sys, Run: run}
	}
	faults := 0
	e.Steps = uint64(run.Len())
	for i := range run.Steps {
		faults += outline.Count(&run.Steps[i])
	}
	return e.summarise(j.Plan, &outline, run.Last(), faults)
}

// show lists the nodes of the last state.
func (e *Execution) show(plan *spec.Plan, last *kernel.State) error {
	e.Severed = last.Severed
	if last.Shared != nil {
		e.Shared = kernel.Encode(last.Shared)
	}
	names := e.Instance.Network.Layout().Names
	return kernel.Guard(func() {
		for position, local := range last.Nodes {
			mark := plan.Mark(local)
			node := NodeResult{
				UID: e.Instance.UIDs[position], State: kernel.Encode(local), Leader: mark.Leader, Group: mark.Group,
				Crashed: last.Health[position] == kernel.Crashed,
			}
			if len(names) > 0 {
				node.Name = names[position]
			}
			if node.Leader && !node.Crashed {
				e.Leaders = append(e.Leaders, node.UID)
			}
			e.Nodes = append(e.Nodes, node)
		}
	})
}
