// Package walk makes one pseudo-random run through the rules.
package walk

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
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
	at     *kernel.Stepper
	// run keeps every step while there are at most held, and follower, if there is one, judges each as it goes by.
	run      kernel.Run
	held     int
	follower *syncrun.Follower
	steps    int
	// since is the last step at which the run had a choice, and marked a later one, whose state mark it may come back to.
	since, marked int
	mark          *kernel.State
	revivals      int
}

// Random runs until the system ends, or comes back to a state with no choice on the way, which is a lasso. Otherwise
// it says what stopped it. With an error it returns the run so far.
func Random(ctx context.Context, sys *kernel.System, random *rand.Rand, maxSteps int) (kernel.Run, string, error) {
	w := &walker{sys: sys, random: random, held: math.MaxInt}
	stopped, err := w.walk(ctx, maxSteps)
	return w.run, stopped, err
}

// Followed is a run of any length: either whole and yet to be judged, or judged on the way by Long.
type Followed struct {
	Run     kernel.Run
	Stopped string
	Long    *syncrun.Follower
}

// Follow makes the run that Random does. Once that has more than held steps it keeps only the last state, unless one of
// the job's claims has failed by then, which ends it.
func Follow(ctx context.Context, j *job.Job, sys *kernel.System, random *rand.Rand, held, maxSteps int) (Followed, error) {
	w := &walker{sys: sys, random: random, held: held, follower: syncrun.NewFollower(j, sys)}
	stopped, err := w.walk(ctx, maxSteps)
	if w.keeps() {
		return Followed{Run: w.run, Stopped: stopped}, err
	}
	if err == nil {
		err = w.follower.Conclude(stopped)
	}
	return Followed{Stopped: stopped, Long: w.follower}, err
}

func (w *walker) keeps() bool { return w.steps <= w.held || w.follower == nil }

// retire drops a follower that has come to a verdict on a run that is still whole, and so can be judged in full.
func (w *walker) retire(err error) error {
	if w.follower != nil && w.keeps() && (err != nil || w.follower.Done()) {
		w.follower, err = nil, nil
	}
	return err
}

// Repeat is [Follow] for given actions and coins, which must stay within the bounds.
func Repeat(j *job.Job, sys *kernel.System, script []kernel.Step) (*syncrun.Follower, error) {
	w := &walker{sys: sys, held: -1, follower: syncrun.NewFollower(j, sys)}
	for i := 0; i < len(script) && !w.follower.Done(); i++ {
		stopped, err := w.keep(true)(sys.Advance(w.follower.Last, script[i].Action, kernel.Scripted(script[i].Coins)))
		if stopped != "" {
			err = kernel.ErrDisabled
		}
		if err == nil {
			_, err = w.ended()
		}
		if err != nil {
			return nil, err
		}
	}
	return w.follower, w.follower.Conclude("")
}

func (w *walker) ended() (ended bool, err error) {
	if ended, err = w.at.Ended(); ended && err == nil && !w.follower.Done() {
		err = w.retire(w.follower.AtEnd())
	}
	return ended, err
}

func (w *walker) walk(ctx context.Context, maxSteps int) (stopped string, err error) {
	stopped, err = w.keep(false)(w.sys.Begin(w.startDice, w.intN))
	for stopped == "" && err == nil && !w.run.Lasso && !w.follower.Done() {
		var ended bool
		switch ended, err = w.ended(); {
		case err != nil || w.follower.Done() || ended && !w.revives():
			return "", err
		case ctx.Err() != nil:
			stopped = context.Cause(ctx).Error()
		case w.steps >= maxSteps || w.follower == nil && w.steps >= w.held:
			stopped = fmt.Sprintf("it had not ended after %d steps", w.steps)
		case !ended:
			stopped, err = w.take()
		}
	}
	return stopped, err
}

// startDice picks among the starts, except that every node wakes.
func (w *walker) startDice(n int) int {
	if w.sys.Rules().Sleepers {
		return 0
	}
	return w.dice(n)
}

// dice draws no number where there is no choice, so that coins fall as they do in package syncrun.
func (w *walker) dice(n int) int {
	if n == 1 {
		return 0
	}
	return w.intN(n)
}

// intN uses only the generator's raw output, which is the same in every Go release.
func (w *walker) intN(n int) int { return int(w.random.Uint64() % uint64(n)) }

// revives lets the environment set a run going again after it has ended. A fault does not.
func (w *walker) revives() bool {
	if w.revivals++; w.revivals > mostRevivals {
		return false
	}
	step, err := w.sys.Strike(w.at.State, 0, w.intN, w.intN)
	if err != nil || step.Action.Faults() > 0 {
		return false
	}
	stopped, err := w.keep(true)(step, nil)
	return stopped == "" && err == nil
}

// take now and then strikes, and otherwise takes a random action that stays within the bounds.
func (w *walker) take() (stopped string, err error) {
	exposed := w.at.Exposed()
	if exposed && w.intN(faultOdds) == 0 {
		if stopped, err = w.keep(true)(w.sys.Strike(w.at.State, 0, w.intN, w.intN)); stopped == "" && !errors.Is(err, kernel.ErrDisabled) {
			return "", err
		}
	}
	for _, least := range []int{2, math.MaxInt} { // Two show whether there is a choice.
		actions, err := w.at.Draw(least, w.dice)
		if err != nil {
			return "", err
		}
		for _, action := range actions {
			if stopped, err = w.keep(exposed || len(actions) > 1)(w.sys.Advance(w.at.State, action, kernel.Picked(w.intN))); stopped == "" {
				return "", err
			}
		}
	}
	return stopped, nil
}

// keep returns the function that adds a step to the run, or says which bound it breaks.
func (w *walker) keep(chosen bool) func(kernel.Step, error) (stopped string, err error) {
	return func(step kernel.Step, err error) (string, error) {
		bound := ""
		if err == nil && w.at == nil {
			if bound, err = w.sys.Beyond(step.State); bound == "" && err == nil {
				w.steps = -1
				w.at, err = w.sys.NewStepper(step.State)
			}
		} else if err == nil {
			bound, err = w.at.Keep(&step)
		}
		if err != nil {
			return "", err
		} else if bound != "" {
			return "it reached the bound of " + bound, nil
		}
		if w.steps++; chosen || len(step.Coins) > 0 {
			w.since, w.mark = w.steps, nil
		}
		if w.follower != nil {
			err = w.retire(w.follower.Observe(&step, w.at))
		}
		if !w.keeps() {
			w.run.Steps = nil
		} else {
			step.State = step.State.Clone()
			w.run.Steps = append(w.run.Steps, step)
		}
		w.closeLoop()
		return "", err
	}
}

// closeLoop notices when the run repeats. It compares with one state, moved on at doubling distances (Brent's method),
// which costs far less than hashing every state of a large network.
func (w *walker) closeLoop() {
	now, steps, period := w.at.State, w.run.Steps, w.steps-w.marked
	differs := func(c kernel.Change) bool { return now.Nodes[c.Position] != w.mark.Nodes[c.Position] }
	switch distance := w.steps - w.since; {
	case w.mark == nil || slices.ContainsFunc(w.at.Changes, differs) || !w.mark.Equal(now):
		if w.keeps() && distance&(distance-1) == 0 {
			w.mark, w.marked = w.run.Last(), w.steps
		} else if distance&(distance-1) == 0 && distance >= len(now.Nodes) { // The steps since then pay for the copy.
			w.mark, w.marked = now.Clone(), w.steps
		}
	case !w.keeps():
		w.follower.Loop(period)
	default:
		start := w.since
		for !steps[start].State.Equal(steps[start+period].State) {
			start++
		}
		w.run = kernel.Run{Steps: steps[:start+period+1], Lasso: true, LoopStart: start}
	}
}
