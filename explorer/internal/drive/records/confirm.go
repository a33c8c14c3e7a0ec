package records

import (
	"errors"
	"fmt"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/engine/walk"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

var errUnconfirmed = &kernel.ModelError{Cause: "a run does not go the same way when its choices are " +
	"re-executed: the algorithm or a property is impure (a clock, rand, a global variable, a range over a Go " +
	"map), or else this is a bug in recount"}

// Confirm trusts nothing of a run but its actions and coins. It re-executes them through the reference semantics, and
// returns the violation that they show, ranked by size, faults, steps, claim and then the given index. It reuses the
// run's steps, so as not to hold a long run twice.
func Confirm(plan *spec.Plan, instance model.Instance, index uint64, claimed kernel.Run) (*Witness, error) {
	defer limit.Hold()()
	sys, err := plan.System(instance)
	if err != nil {
		return nil, err
	}
	const stepBytes, cellBytes = 256, 24
	cells := len(instance.UIDs) + len(sys.Rules().Links)
	retrace := retraceWhole
	if !claimed.Lasso && !claimed.Typical && syncrun.CanFollow(plan) &&
		!limit.Fits(uint64(len(claimed.Steps))*uint64(stepBytes+cellBytes*cells)) {
		retrace = retraceInPlace
	}
	trace, err := retrace(plan, sys, claimed)
	if err != nil {
		return nil, err
	} else if trace.Violation == nil {
		return nil, errUnconfirmed
	}
	w := &Witness{Trace: trace}
	for i := range trace.Len() + 1 {
		w.Faults += claimed.Steps[i].Action.Faults()
	}
	if trace.Omitted > 0 {
		w.Notes = []string{"the counterexample's steps were left out, since they do not fit the memory limit: raise it for a trace"}
	}
	for claim := range plan.Claims {
		if plan.Claims[claim].Name == trace.Violation.Property {
			w.Order = []uint64{uint64(sys.Size()), uint64(w.Faults), uint64(trace.Len()), uint64(claim), index}
		}
	}
	return w, nil
}

func retraceWhole(plan *spec.Plan, sys *kernel.System, claimed kernel.Run) (*counterexamples.Trace, error) {
	run := kernel.Run{Steps: claimed.Steps[:0], Lasso: claimed.Lasso, LoopStart: claimed.LoopStart, Typical: claimed.Typical}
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
			return nil, &job.UserError{Err: err, System: sys, Run: run}
		}
		state, run.Steps = step.State, append(run.Steps, step)
	}
	trace, err := counterexamples.RecordIf(limit.Fits, plan, sys, run)
	if err != nil {
		return nil, &job.UserError{Err: err, System: sys, Run: run}
	}
	return trace, nil
}

// retraceInPlace judges a run whose states do not fit the memory, and returns a trace without steps.
func retraceInPlace(plan *spec.Plan, sys *kernel.System, claimed kernel.Run) (*counterexamples.Trace, error) {
	trace, err := retraceWhole(plan, sys, kernel.Run{Steps: claimed.Steps[:1]})
	if err != nil || trace.Violation != nil {
		return trace, err
	}
	follower, err := walk.Repeat(&job.Job{Plan: plan}, sys, claimed.Steps)
	if err != nil {
		return nil, &job.UserError{Err: err, System: sys}
	}
	if found := follower.Violation; found != nil {
		trace.Steps, trace.Omitted, trace.Violation = nil, found.Step+1, &counterexamples.Violation{
			Property: plan.Claims[follower.Violated].Name, Message: found.Sentence(sys.Instance()), Nodes: found.Nodes,
		}
	}
	return trace, nil
}

// faultTrace returns the run that leads to a fault in the user's code, or nil if even the start fails.
func faultTrace(plan *spec.Plan, fault *job.UserError) *counterexamples.Trace {
	if len(fault.Run.Steps) == 0 {
		return nil
	}
	unmarked := *plan // Marking a state may be what fails.
	unmarked.Mark = func(kernel.Value) spec.Mark { return spec.Mark{} }
	return Unjudged(unmarked, fault.System, kernel.Run{Steps: fault.Run.Steps})
}

// Unjudged records a run without regard to the claims. It returns nil if the trace would not be whole.
func Unjudged(plan spec.Plan, sys *kernel.System, run kernel.Run) *counterexamples.Trace {
	plan.Claims = nil
	trace, err := counterexamples.RecordIf(limit.Fits, &plan, sys, run)
	if err != nil || trace.Omitted > 0 {
		return nil
	}
	return trace
}

// Explain words an error for users. It reports whether their code is at fault, and the run that leads there if known.
func Explain(plan *spec.Plan, err error) (trace *counterexamples.Trace, faulty bool, worded error) {
	if errors.Is(err, kernel.ErrDisabled) { // An engine could not retrace its own steps.
		err = errUnconfirmed
	}
	fault, located := errors.AsType[*job.UserError](err)
	if _, faulty = errors.AsType[*kernel.ModelError](err); !faulty {
		return nil, false, fmt.Errorf("%s: %w", plan.Name, err)
	}
	if !located || fault.System == nil {
		return nil, true, fmt.Errorf("%s is faulty: %w", plan.Name, err)
	}
	const mostListed = 16
	uids := fault.System.Instance().UIDs
	instance := fmt.Sprintf("UIDs %v", uids)
	if len(uids) > mostListed || kernel.RolesOf(plan.Program) != nil {
		instance = fmt.Sprintf("%d nodes", len(uids))
	}
	return faultTrace(plan, fault), true, fmt.Errorf("%s is faulty on the instance with %s: %w", plan.Name, instance, err)
}
