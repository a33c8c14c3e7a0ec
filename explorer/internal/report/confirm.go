package report

import (
	"errors"
	"fmt"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

var errUnconfirmed = &kernel.ModelError{Cause: "a violation was found that does not happen again when its choices " +
	"are re-executed: the algorithm or a property is impure (a clock, rand, a global variable, a range over a Go " +
	"map), or else this is a bug in recount"}

// Confirm trusts nothing of a run but its actions and coins. It re-executes them through the reference semantics, and
// returns the violation that they show, ranked by size, faults, steps, claim and then the given index.
func Confirm(plan *spec.Plan, instance model.Instance, index uint64, claimed kernel.Run) (*Witness, error) {
	sys, err := plan.System(instance)
	if err != nil {
		return nil, err
	}
	run := kernel.Run{Lasso: claimed.Lasso, LoopStart: claimed.LoopStart}
	var state *kernel.State
	for _, choice := range claimed.Steps {
		step, err := sys.Apply(state, choice.Action, kernel.Scripted(choice.Coins))
		bound := ""
		if err == nil {
			bound, err = sys.Beyond(step.State)
		}
		if errors.Is(err, kernel.ErrDisabled) || bound != "" {
			return nil, errUnconfirmed
		} else if err != nil {
			return nil, &job.Fault{Err: err, System: sys, Run: run}
		}
		state, run.Steps = step.State, append(run.Steps, step)
	}
	trace, err := counterexamples.Record(plan, sys, run)
	if err != nil {
		return nil, &job.Fault{Err: err, System: sys, Run: run}
	}
	if trace.Violation == nil {
		return nil, errUnconfirmed
	}
	w := &Witness{Trace: trace}
	for _, step := range run.Steps[:len(trace.Steps)] {
		w.Faults += step.Action.Faults()
	}
	for claim := range plan.Claims {
		if plan.Claims[claim].Name == trace.Violation.Property {
			w.Order = []uint64{uint64(len(instance.UIDs)), uint64(w.Faults), uint64(trace.Len()), uint64(claim), index}
		}
	}
	return w, nil
}

// FaultTrace returns the run that leads to a fault in the user's code, or nil if even the start fails.
func FaultTrace(plan *spec.Plan, fault *job.Fault) *counterexamples.Trace {
	if fault.System == nil || len(fault.Run.Steps) == 0 {
		return nil
	}
	bare := *plan
	bare.Claims, bare.Mark = nil, func(kernel.Value) spec.Mark { return spec.Mark{} }
	trace, err := counterexamples.Record(&bare, fault.System, kernel.Run{Steps: fault.Run.Steps})
	if err != nil {
		return nil
	}
	return trace
}

// DescribeFault words a fault with the instance on which it happened.
func DescribeFault(fault *job.Fault) error {
	if fault.System == nil {
		return fault.Err
	}
	const mostListed = 16
	uids := fault.System.Instance().UIDs
	if len(uids) > mostListed {
		return fmt.Errorf("on an instance of %d nodes: %w", len(uids), fault.Err)
	}
	return fmt.Errorf("on the instance with UIDs %v: %w", uids, fault.Err)
}
