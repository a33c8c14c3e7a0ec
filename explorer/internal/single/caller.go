package single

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
	// trusting says that the job asks for no more repeats.
	trusting, impure bool
}

// NewCaller takes a job whose program is synchronous.
func NewCaller(j *job.Job) *Caller { return &Caller{job: j, program: j.Plan.Program.(*kernel.Sync)} }

type impurityError struct{ error }

func (e impurityError) Unwrap() error { return e.error }

// IsImpurity tells an impure function, which may behave when it is tried again, from one that panicked.
func IsImpurity(err error) bool { return errors.As(err, new(impurityError)) }

// Guard is [kernel.Guard], with an error that [IsImpurity] can tell.
func (c *Caller) Guard(f func()) error {
	c.impure = false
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
	state := c.program.Start(instance, position, coins)
	if len(coins.Flipped()) > before {
		return state
	}
	return confirm(c, "Start", state, func() kernel.Value { return c.program.Start(instance, position, coins) })
}

// Step steps a node. A call that flips a coin is not repeated.
func (c *Caller) Step(state kernel.Value, inbox []kernel.Value, coins *kernel.Coins) kernel.Value {
	before := len(coins.Flipped())
	next := c.program.Step(state, inbox, coins)
	if len(coins.Flipped()) > before {
		return next
	}
	return confirm(c, "Step", next, func() kernel.Value { return c.program.Step(state, inbox, coins) })
}

// Send returns what a node sends on a port, or nil.
func (c *Caller) Send(state kernel.Value, port int) kernel.Value {
	send := func() kernel.Value { return c.program.Send(state, model.Port(port)) }
	return confirm(c, "Send", send(), send)
}

// View returns a property's view of a state.
func (c *Caller) View(view func(kernel.Value) kernel.Value, state kernel.Value) kernel.Value {
	if c.trusting {
		return view(state)
	}
	return confirm(c, "a property's view", view(state), func() kernel.Value { return view(state) })
}

// Holds reports whether a condition is true of a scene, and leaves in the scene what it read.
func (c *Caller) Holds(condition *judge.Condition, scene *judge.Scene) bool {
	scene.Reads = 0
	holds := func() bool { return condition.Check(scene) == nil }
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
	failure := change.Check(before, after)
	confirm(c, "a property's check", failure == nil, func() bool { return change.Check(before, after) == nil })
	return failure
}
