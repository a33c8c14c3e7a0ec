package syncrun

import (
	"errors"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Caller calls the user's functions, as often each as the job asks, so as to catch an impure one. Its methods panic
// with the user's code: run them under [Caller.Guard].
type Caller struct {
	job     *job.Job
	program *kernel.Sync
	// call names the function under way, for a few plain stores.
	call *kernel.Call
	// trusting says that the job asks for no more repeats.
	trusting, impure bool
}

// NewCaller takes any job, but only a synchronous program can be started and stepped.
func NewCaller(j *job.Job) *Caller {
	program, _ := j.Plan.Program.(*kernel.Sync)
	return &Caller{job: j, program: program, call: new(kernel.Call)}
}

type impurityError struct{ error }

func (e impurityError) Unwrap() error { return e.error }

// IsImpurity tells an impure function, which may behave when it is tried again, from one that panicked.
func IsImpurity(err error) bool { return errors.As(err, new(impurityError)) }

// Guard is [kernel.Guard], with an error that [IsImpurity] can tell.
func (c *Caller) Guard(f func()) error {
	outer := c.call
	c.impure, c.call = false, kernel.NewCall()
	defer func() {
		c.call.Release()
		c.call = outer
	}()
	err := kernel.Guard(f)
	if c.impure {
		return impurityError{err}
	}
	return err
}

// confirm repeats a call that gave result.
func confirm[T comparable](c *Caller, what string, result T, call func() T) T {
	if c.trusting {
		return result
	}
	times := c.job.Repeats()
	if c.trusting = times == 1; c.trusting {
		return result
	}
	kernel.Repeat(what, times, call, func(a, b T) bool {
		c.impure = a != result || b != result
		return !c.impure
	})
	return result
}

// Agree reports a function as impure unless a repeated call gave the same result.
func (c *Caller) Agree(what string, same bool) {
	if !same {
		c.impure = true
		panic(kernel.Impure(what))
	}
}

// Start starts a node. A call that flips a coin is not repeated.
func (c *Caller) Start(instance *model.Instance, position int, coins *kernel.Coins) kernel.Value {
	before := len(coins.Flipped())
	c.call.Enter("Start", nil, nil)
	state := c.program.Start(instance, position, coins)
	c.call.Leave()
	if len(coins.Flipped()) > before {
		return state
	}
	return confirm(c, "Start", state, func() kernel.Value { return c.program.Start(instance, position, coins) })
}

// Step steps a node. A call that flips a coin is not repeated.
func (c *Caller) Step(state kernel.Value, inbox []kernel.Value, coins *kernel.Coins) kernel.Value {
	before := len(coins.Flipped())
	c.call.Enter("Step", state, inbox)
	next := c.program.Step(state, inbox, coins)
	c.call.Leave()
	if len(coins.Flipped()) > before {
		return next
	}
	return confirm(c, "Step", next, func() kernel.Value { return c.program.Step(state, inbox, coins) })
}

// Send returns what a node sends on a port, or nil.
func (c *Caller) Send(state kernel.Value, port int) kernel.Value {
	c.call.Enter("Send", state, nil)
	message := c.program.Send(state, model.Port(port))
	c.call.Leave()
	return confirm(c, "Send", message, func() kernel.Value { return c.program.Send(state, model.Port(port)) })
}

// View returns a property's view of a state.
func (c *Caller) View(view func(kernel.Value) kernel.Value, state kernel.Value) kernel.Value {
	c.call.Enter("a property's view", state, nil)
	seen := view(state)
	if c.call.Leave(); c.trusting {
		return seen
	}
	return confirm(c, "a property's view", seen, func() kernel.Value { return view(state) })
}

// Holds reports whether a condition is true of a scene, and leaves in the scene what it read.
func (c *Caller) Holds(condition *judge.Condition, scene *judge.Scene) bool {
	scene.Reads = 0
	holds := func() bool { return condition.Ask(scene) == nil }
	if len(scene.Views) > 1000 { // One call takes long enough.
		return holds()
	}
	return confirm(c, "a property's check", holds(), holds)
}

// Change returns what is wrong with a step that takes a node from one view to another, or nil.
func (c *Caller) Change(change *judge.Change, before, after kernel.Value) error {
	if before == after {
		return nil
	}
	defer kernel.Calling("a property of steps", before, nil, after).Release()
	failure := change.Check(before, after)
	confirm(c, "a property's check", failure == nil, func() bool { return change.Check(before, after) == nil })
	return failure
}
