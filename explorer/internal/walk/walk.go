// Package walk makes one pseudo-random run through the reference semantics.
package walk

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/recount-checker/recount/model/kernel"
)

const (
	// faultOdds is one in how many steps takes a fault or another act of the environment, while one is enabled.
	faultOdds = 6
	// mostRevivals limits how often the environment sets a run going again after it has ended.
	mostRevivals = 8
)

type walker struct {
	sys    *kernel.System
	random *rand.Rand
	run    kernel.Run
	// since is the last step at which the run had a choice, and marked a later one whose state it may come back to.
	since, marked int
	revivals      int
}

// Random runs until the system ends, or comes back to a state with no choice on the way, which is a lasso. Otherwise
// it says what stopped it. With an error it returns the run so far.
func Random(ctx context.Context, sys *kernel.System, random *rand.Rand, maxSteps int) (kernel.Run, string, error) {
	w := &walker{sys: sys, random: random}
	stopped, err := w.keep(false)(sys.Begin(w.startDice, w.intN))
	for stopped == "" && err == nil && !w.run.Lasso {
		var actions []kernel.Action
		var ended bool
		if ended, err = sys.Ended(w.run.Last()); err == nil && !ended {
			actions, err = sys.Forced(w.run.Last(), nil)
		}
		switch {
		case err != nil || ended && !w.revives():
			return w.run, "", err
		case ctx.Err() != nil:
			stopped = context.Cause(ctx).Error()
		case w.run.Len() >= maxSteps:
			stopped = fmt.Sprintf("it had not ended after %d steps", maxSteps)
		case !ended:
			stopped, err = w.take(actions)
		}
	}
	return w.run, stopped, err
}

// startDice picks among the starts, except that every node wakes.
func (w *walker) startDice(n int) int {
	if n == 1 || w.sys.Rules().Sleepers {
		return 0
	}
	return w.intN(n)
}

// revives lets the environment set a run going again after it has ended. A fault does not.
func (w *walker) revives() bool {
	if w.revivals++; w.revivals > mostRevivals {
		return false
	}
	step, err := w.sys.Strike(w.run.Last(), 0, w.intN, w.intN)
	if err != nil || step.Action.Faults() > 0 {
		return false
	}
	stopped, err := w.keep(true)(step, nil)
	return stopped == "" && err == nil
}

// intN uses only the generator's raw output, which is the same in every Go release.
func (w *walker) intN(n int) int { return int(w.random.Uint64() % uint64(n)) }

// take now and then strikes, and otherwise takes the first of the shuffled actions that stays within the bounds.
func (w *walker) take(actions []kernel.Action) (stopped string, err error) {
	for i := len(actions) - 1; i > 0; i-- {
		j := w.intN(i + 1)
		actions[i], actions[j] = actions[j], actions[i]
	}
	exposed := w.sys.Exposed(w.run.Last())
	if exposed && w.intN(faultOdds) == 0 {
		if stopped, err = w.keep(true)(w.sys.Strike(w.run.Last(), 0, w.intN, w.intN)); stopped == "" && !errors.Is(err, kernel.ErrDisabled) {
			return "", err
		}
	}
	for _, action := range actions {
		if stopped, err = w.keep(exposed || len(actions) > 1)(w.sys.Apply(w.run.Last(), action, kernel.Picked(w.intN))); stopped == "" {
			break
		}
	}
	return stopped, err
}

// keep returns the function that adds a step to the run, or says which bound it breaks.
func (w *walker) keep(chosen bool) func(kernel.Step, error) (stopped string, err error) {
	return func(step kernel.Step, err error) (string, error) {
		bound := ""
		if err == nil {
			bound, err = w.sys.Beyond(step.State)
		}
		if err != nil {
			return "", err
		} else if bound != "" {
			return "it reached the bound of " + bound, nil
		}
		if w.run.Steps = append(w.run.Steps, step); chosen || len(step.Coins) > 0 {
			w.since, w.marked = w.run.Len(), w.run.Len()
		}
		w.closeLoop()
		return "", nil
	}
}

// closeLoop cuts the run to a lasso once it repeats. It compares with one state, moved on at doubling distances
// (Brent), which costs far less than hashing every state of a large network.
func (w *walker) closeLoop() {
	steps, last := w.run.Steps, w.run.Len()
	if period := last - w.marked; period > 0 && steps[w.marked].State.Equal(steps[last].State) {
		start := w.since
		for !steps[start].State.Equal(steps[start+period].State) {
			start++
		}
		w.run = kernel.Run{Steps: steps[:start+period+1], Lasso: true, LoopStart: start}
	} else if period > w.marked-w.since {
		w.marked = last
	}
}
