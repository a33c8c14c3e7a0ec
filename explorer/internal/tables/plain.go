package tables

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
)

// plainRules ask the kernel for every step, and so serve any program.
type plainRules struct{ t *Tables }

func (r plainRules) Groups() []Group { return []Group{{Slots: r.t.AllSlots()}} }

func (plainRules) Starts(c *Cursor, yield func() bool) { c.KernelStarts(yield) }

func (r plainRules) Expand(c *Cursor, _ int, from Vector) bool {
	s := r.t.State(from)
	c.kernelSteps(s, func() bool { return true })
	return !must(r.t.sys.Ended(s))
}

// KernelStarts implements Rules.Starts with the kernel's starts.
func (c *Cursor) KernelStarts(yield func() bool) { c.kernelSteps(nil, yield) }

func (c *Cursor) kernelSteps(s *kernel.State, yield func() bool) {
	sys := c.t.sys
	for step, err := range sys.Successors(s) {
		c.confirm(s, must(step, err))
		action := step.Action
		label := &Label{Action: &action, Coins: step.Coins, Sent: step.Sent, Woke: step.Woke}
		limit := sys.Setting().ChannelBound
		if limit > 0 && slices.ContainsFunc(step.State.Channels, func(m []kernel.Value) bool { return len(m) > limit }) {
			c.prune(label, kernel.ChannelBoundName(limit))
		} else {
			to := c.Next()
			c.Vector(step.State, to)
			c.Emit(label, to)
		}
		if !yield() {
			return
		}
	}
}

// confirm takes a step again, as often as the job asks, to catch an impure algorithm.
func (c *Cursor) confirm(from *kernel.State, step kernel.Step) {
	again := recheck("the algorithm", step.State, func() *kernel.State {
		repeated, err := c.t.sys.Apply(from, step.Action, kernel.Scripted(step.Coins))
		if errors.Is(err, kernel.ErrDisabled) {
			return nil
		}
		return must(repeated, err).State
	}, func(a, b *kernel.State) bool { return b != nil && a.Equal(b) })
	for range c.t.job.Repeats() - 1 {
		again()
	}
	if c.t.sample.wants() {
		c.t.sample.keep(again)
	}
}

// must raises the kernel's error again, for the guard around the cursor's operation.
func must[T any](result T, err error) T {
	if err != nil {
		panic(&kernel.ModelError{Cause: err.Error()})
	}
	return result
}
