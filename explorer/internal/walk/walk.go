// Package walk makes one pseudo-random run through the reference semantics.
package walk

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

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
	starts := []kernel.Action{{Verb: kernel.Start}}
	if field := sys.Field(); field != nil {
		starts = field.Starts()
		w.shuffle(starts)
	}
	stopped, err := w.take(nil, starts)
	for stopped == "" && err == nil && !w.run.Lasso {
		var actions []kernel.Action
		if actions, err = w.candidates(); err != nil || len(actions) == 0 {
			break
		}
		switch {
		case ctx.Err() != nil:
			stopped = context.Cause(ctx).Error()
		case w.run.Len() >= maxSteps:
			stopped = fmt.Sprintf("it had not ended after %d steps", maxSteps)
		default:
			stopped, err = w.take(w.run.Last(), actions)
		}
	}
	return w.run, stopped, err
}

// candidates returns the actions to try next, in order, or none if the run is over.
func (w *walker) candidates() ([]kernel.Action, error) {
	actions, err := w.sys.Actions(w.run.Last())
	if err != nil {
		return nil, err
	}
	ended, err := w.sys.Ended(w.run.Last())
	if err != nil {
		return nil, err
	}
	var forced, optional []kernel.Action
	for _, action := range actions {
		if _, isForced := action.Task(); isForced {
			forced = append(forced, action)
		} else if !ended || action.Faults() == 0 {
			optional = append(optional, action)
		}
	}
	w.shuffle(forced)
	w.shuffle(optional)
	switch {
	case ended:
		if w.revivals++; w.revivals > mostRevivals {
			return nil, nil
		}
		return optional, nil
	case len(optional) > 0 && w.random.Uint64()%faultOdds == 0:
		return slices.Concat(optional, forced), nil
	default:
		return slices.Concat(forced, optional), nil
	}
}

// intN uses only the generator's raw output, which is the same in every Go release.
func (w *walker) intN(n int) int { return int(w.random.Uint64() % uint64(n)) }

func (w *walker) shuffle(actions []kernel.Action) {
	for i := len(actions) - 1; i > 0; i-- {
		j := w.intN(i + 1)
		actions[i], actions[j] = actions[j], actions[i]
	}
}

// take takes the first of the actions that stays within the model's bounds.
func (w *walker) take(from *kernel.State, actions []kernel.Action) (stopped string, err error) {
	bound := ""
	for _, action := range actions {
		step, err := w.sys.Apply(from, action, kernel.Picked(w.intN))
		if err == nil {
			bound, err = w.sys.Beyond(step.State)
		}
		if err != nil {
			return "", err
		}
		if bound != "" {
			continue
		}
		w.run.Steps = append(w.run.Steps, step)
		if len(actions) > 1 || len(step.Coins) > 0 {
			w.since, w.marked = w.run.Len(), w.run.Len()
		}
		w.closeLoop()
		return "", nil
	}
	return "it reached the bound of " + bound, nil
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
