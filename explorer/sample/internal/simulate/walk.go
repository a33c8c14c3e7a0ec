// Package simulate takes single runs through the reference semantics, at sizes where a state's successors are too many
// to list, and judges them.
package simulate

import (
	"context"
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Walker takes runs of one instance. It is not safe for concurrent use.
type Walker struct {
	System *kernel.System
	// Work counts the steps taken, each weighed by the nodes and links of the instance. Budgets are in this unit, and
	// not in time, so that load changes no result.
	Work int
	// Pruned names the bounds that cut off some step.
	Pruned job.Names

	ctx      context.Context
	plan     *spec.Plan
	rounds   bool
	weight   int
	maxSteps int
	// loops says that repeated states are tracked: to find lassos, and to stop a run that only idles.
	loops   bool
	options []kernel.Action
	// widest is the most options that a state has had.
	widest int
}

// Walk is one run, and why it stopped.
type Walk struct {
	Run kernel.Run
	// Ended says that the run reached an end, and Cut that it reached the limit on steps.
	Ended, Cut bool
	// Violated says that Run is a counterexample to the claim with the index Claim, cut down to what shows it.
	Violated bool
	Claim    int

	states kernel.Index
	// numbers holds each step's state as numbered by states, if the walker looks for loops.
	numbers []int
}

// New prepares to walk an instance. A positive maxSteps replaces the usual limit on a run's length.
func New(ctx context.Context, plan *spec.Plan, instance model.Instance, maxSteps int) (*Walker, error) {
	sys, err := plan.System(instance)
	if err != nil {
		return nil, err
	}
	w := &Walker{
		System: sys, ctx: ctx, plan: plan, rounds: sys.Rules().Rounds, maxSteps: maxSteps,
		weight: instance.Network.Size() + len(instance.Network.Links()),
	}
	w.loops = !sys.Rules().Local() ||
		slices.ContainsFunc(plan.Claims, func(c judge.Claim) bool { return c.Kind == judge.Liveness })
	if maxSteps <= 0 {
		err = kernel.Guard(func() { w.maxSteps = w.usualLimit() })
	}
	return w, err
}

// usualLimit is long enough for the known algorithms to end, within what memory allows: a run keeps every state.
func (w *Walker) usualLimit() int {
	const syncCells, otherCells = 1 << 24, 1 << 22
	if w.rounds {
		return min((&job.Job{Plan: w.plan}).RoundLimit(w.System.Instance()), max(syncCells/w.weight, 1))
	}
	return min(400+50*w.weight, max(otherCells/w.weight, 1))
}

// Sample takes the steps of prefix, which may be empty, and goes on as the schedule says. A fault of the user's code
// is a [job.UserError].
func (w *Walker) Sample(prefix []kernel.Step, schedule *Schedule) (*Walk, error) {
	walk := new(Walk)
	for _, step := range prefix {
		w.record(walk, step)
	}
	var err error
	if len(prefix) == 0 {
		var struck bool
		if struck, err = w.strike(walk, schedule, false); !struck && err == nil {
			_, err = w.keep(walk)(w.System.Begin(schedule.random.IntN, schedule.coin))
		}
	}
	if err == nil {
		err = w.finish(walk, schedule)
	}
	return w.conclude(walk, err)
}

// finish goes on until the run ends, is stuck at a bound, finds no new state for long, or reaches the limit.
func (w *Walker) finish(walk *Walk, schedule *Schedule) error {
	for stale := 0; len(walk.Run.Steps) > 0 && !walk.Run.Lasso && stale <= 32+2*walk.states.Len(); {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		if walk.Run.Len() >= w.maxSteps {
			ended, err := w.System.Ended(walk.Run.Last())
			walk.Ended, walk.Cut = ended, !ended
			return err
		}
		known := walk.states.Len()
		if moved, err := w.advance(walk, schedule); err != nil || !moved {
			return err
		}
		if stale++; !w.loops || walk.states.Len() > known {
			stale = 0
		}
	}
	return nil
}

// advance takes one step, if there is one to take.
func (w *Walker) advance(walk *Walk, schedule *Schedule) (moved bool, err error) {
	if w.options, err = w.System.Forced(walk.last(), w.options[:0]); err != nil {
		return false, err
	}
	// A step's weight allows for a few options at each node and link. Listing more is work too.
	w.Work, w.widest = w.Work+max(len(w.options)-4*w.weight, 0), max(w.widest, len(w.options))
	if moved, err = w.strike(walk, schedule, len(w.options) == 0); err != nil || moved {
		return moved, err
	}
	for options := w.options; len(options) > 0; {
		chosen, known := schedule.pick(options), walk.states.Len()
		if moved, err = w.try(walk, options[chosen], schedule.coin); err != nil || moved {
			schedule.took(&options[chosen], w.loops && walk.states.Len() == known)
			return moved, err
		}
		options = slices.Delete(options, chosen, chosen+1)
	}
	walk.Ended, err = w.System.Ended(walk.last())
	return false, err
}

// strike takes a fault or another act of the environment, if the schedule calls for one. A node is most vulnerable
// just after it has acted.
func (w *Walker) strike(walk *Walk, schedule *Schedule, atEnd bool) (moved bool, err error) {
	if !schedule.strikes(atEnd) {
		return false, nil
	}
	near := 0
	if walk.last() != nil {
		near = walk.Run.Steps[walk.Run.Len()].Action.Node
	}
	return w.keep(walk)(w.System.Strike(walk.last(), near, schedule.random.IntN, schedule.coin))
}

// last returns the run's last state, or nil before its start.
func (walk *Walk) last() *kernel.State {
	if len(walk.Run.Steps) == 0 {
		return nil
	}
	return walk.Run.Last()
}

// try takes an action, unless it is not enabled, is idle or leaves the model's bounds.
func (w *Walker) try(walk *Walk, action kernel.Action, coin func(sides int) int) (bool, error) {
	state := walk.last()
	step, err := w.System.Apply(state, action, kernel.Picked(coin))
	if err == nil && state != nil && len(step.Sent) == 0 && step.State.Equal(state) {
		if idle, err := w.System.Idle(state, action); idle || err != nil {
			return false, err
		}
	}
	return w.keep(walk)(step, err)
}

// keep returns the function that adds a step to a run, unless there is none or it leaves the model's bounds.
func (w *Walker) keep(walk *Walk) func(kernel.Step, error) (bool, error) {
	return func(step kernel.Step, err error) (bool, error) {
		bound := ""
		if err == nil {
			bound, err = w.System.Beyond(step.State)
		}
		switch {
		case bound != "":
			w.Pruned.Add(bound)
		case err == nil:
			w.record(walk, step)
			return true, nil
		case errors.Is(err, kernel.ErrDisabled):
			err = nil
		}
		return false, err
	}
}

func (w *Walker) record(walk *Walk, step kernel.Step) {
	w.Work += w.weight
	walk.Run.Steps = append(walk.Run.Steps, step)
	if !w.loops {
		return
	}
	number, added := walk.states.Add(step.State)
	walk.numbers = append(walk.numbers, number)
	if added || !w.rounds {
		return
	}
	// Without coins, a synchronous run that comes back to a state can only repeat itself.
	start := slices.Index(walk.numbers, number)
	if !slices.ContainsFunc(walk.Run.Steps[start+1:], func(s kernel.Step) bool { return len(s.Coins) > 0 }) {
		walk.Run.Lasso, walk.Run.LoopStart = true, start
	}
}

// conclude judges a run. A violation on the way to a fault of the user's code comes first, as it would in a check.
func (w *Walker) conclude(walk *Walk, failure error) (*Walk, error) {
	if _, faulty := errors.AsType[*kernel.ModelError](failure); failure != nil && !faulty {
		return nil, failure
	}
	if len(walk.Run.Steps) > 0 {
		if err := w.judge(walk); err != nil && failure == nil {
			failure, walk.Run = err, w.untilFaulty(walk.Run)
		}
	}
	if failure != nil && !walk.Violated {
		return nil, w.Fault(failure, walk.Run)
	}
	return walk, nil
}

// untilFaulty cuts a run at the first state in which a property's own code fails.
func (w *Walker) untilFaulty(run kernel.Run) kernel.Run {
	low, high := 1, len(run.Steps)
	for low < high {
		middle := (low + high) / 2
		if _, _, _, err := judge.First(w.plan.Claims, w.System, kernel.Run{Steps: run.Steps[:middle]}); err != nil {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return kernel.Run{Steps: run.Steps[:low]}
}

// Fault pairs an error in the user's code with the run that leads to it.
func (w *Walker) Fault(err error, run kernel.Run) error {
	return &job.UserError{Err: err, System: w.System, Run: run}
}
