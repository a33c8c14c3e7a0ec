package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// mostTabledNodes is the size of the largest network that runs on tables. A larger one has few instances, and long
// runs in which most nodes are idle.
const mostTabledNodes = 64

// worker is one thread's share of a sweep. It tries an instance on tables, then by direct calls, and last plainly.
// Only the plain path reports a panic, or a finding whose run is short enough to keep.
type worker struct {
	*Sweep
	calls   *syncrun.Caller
	tabled  *tabled // Nil until needed, and once full.
	bundled *bundled
	width   int // That of the next bundles.
	// served counts the instances that the tables have taken, and rest those to be run directly before new tables.
	served, rest uint64
	// impurity is the first that repeating the tables' calls has shown.
	impurity error
}

func (w *worker) cover(ctx context.Context, p *instanceRange) {
	if w.bundled != nil {
		w.bundled.fallbacks = 0
	}
	for next := p.lo; next < p.hi && p.err == nil; next++ {
		var fallbackReason error
		if w.rules != nil && w.rest == 0 && w.n <= mostTabledNodes {
			if next, fallbackReason = w.coverOnTables(ctx, next, p); next == p.hi {
				break
			}
		}
		switch instance := w.space.At(next); {
		case ctx.Err() != nil:
			p.err = ctx.Err()
		case w.rules == nil || syncrun.IsImpurity(fallbackReason),
			errors.Is(fallbackReason, errFinding) && (w.tabled == nil || !w.tabled.history.isLong()):
			p.err = w.confirm(ctx, next, instance, p, fallbackReason)
		default:
			w.rest -= min(w.rest, 1)
			p.err = w.coverDirectly(ctx, next, instance, p)
		}
	}
}

var errFinding = errors.New("the instance violates a claim")

func (w *worker) tables() *tabled {
	if w.tabled == nil {
		w.tabled, w.served = newTabled(w.job, w.calls, w.rules, w.n, w.room), 0
		w.tabled.history.halted = func() bool { return w.halted() }
	}
	return w.tabled
}

// coverOnTables goes on to the end of the range, or returns the first instance that it cannot take and why.
func (w *worker) coverOnTables(ctx context.Context, from uint64, p *instanceRange) (next uint64, fallbackReason error) {
	t, next := w.tables(), from
	if panicked := w.calls.Guard(func() {
		for next < p.hi && ctx.Err() == nil {
			end := p.hi
			if b := w.bundles(p); b != nil {
				end = b.cover(ctx, w.blocks, &next, p.hi, share{})
			}
			for index, instance := range w.space.Range(next, end) {
				if index%64 == 0 && ctx.Err() != nil {
					return
				}
				if !t.try(index, instance, p) {
					fallbackReason = errFinding
					return
				}
				next++
			}
		}
	}); panicked != nil {
		fallbackReason = panicked
	}
	t.flush(&p.tally)
	if w.served += next - from; t.automaton.full {
		w.dropTables()
	}
	return next, fallbackReason
}

// bundles returns nil if the rest of a range is better taken an instance at a time.
func (w *worker) bundles(p *instanceRange) *bundled {
	if w.bundled != nil && w.bundled.vector.crowded() {
		if w.bundled.tooWide() {
			w.width--
		}
		w.bundled = nil
	}
	if w.width < 2 || p.maxSteps >= 0 {
		return nil
	}
	if w.bundled == nil {
		w.bundled = newBundled(w.tabled, w.width)
	}
	// A bundle that falls back is wasted work, so a range in which most are gives up on them.
	const patience = 8
	if w.bundled.fallbacks > patience {
		return nil
	}
	return w.bundled
}

// dropTables gives up on tables for a while if they have saved few calls.
func (w *worker) dropTables() {
	const leastStepsPerMiss, restPerServed = 4, 16
	if w.tabled.history.rounds*uint64(w.n) < leastStepsPerMiss*w.tabled.automaton.misses {
		w.rest = restPerServed * (w.served + 1)
	}
	w.recheck()
	w.tabled, w.bundled = nil, nil
}

func (w *worker) coverDirectly(ctx context.Context, index uint64, instance model.Instance, p *instanceRange) error {
	sys, err := w.job.Plan.System(instance)
	if err != nil {
		return err
	}
	result, err := syncrun.RunUpTo(ctx, w.job, sys, nil, p.mostRounds())
	switch found := result.Violation; {
	case errors.Is(err, job.ErrBranches):
		return err
	case err != nil:
		return w.confirm(ctx, index, instance, p, err)
	case ctx.Err() != nil:
		return ctx.Err()
	case found != nil && p.improves(found.Step, result.Violated):
		if !found.Endless && found.Step*(w.n+stepCells) > mostCells { // The driver confirms it, without its states if need be.
			steps := slices.Repeat([]kernel.Step{{Action: kernel.Action{Verb: kernel.Round}}}, found.Step+1)
			steps[0].Action.Verb = kernel.Start
			p.report(&job.Finding{Claim: result.Violated, Instance: index, Run: kernel.Run{Steps: steps}})
			return nil
		}
		if w.n > mostTabledNodes { // The plain path keeps every state, so spare it the rest of the run.
			shortened := &instanceRange{maxSteps: found.Step}
			err = w.confirm(ctx, index, instance, shortened, errFinding)
			p.report(shortened.finding)
			return err
		}
		return w.confirm(ctx, index, instance, p, errFinding)
	case p.maxSteps < 0:
		w.count(index, &result, &p.tally)
	}
	return nil
}

func (w *worker) count(index uint64, result *syncrun.Result, tally *job.Coverage) {
	claims := w.job.Plan.Claims
	for i, exercised := range result.Exercised {
		if exercised {
			tally.Exercised.Add(claims[i].Name)
		}
	}
	tally.SentKinds.Add(result.SentKinds...)
	if result.Final != nil {
		coverVerbs(tally, int(result.Rounds)+1)
	}
	switch {
	case result.Ended:
		countEnded(tally, index, result.Messages, result.Rounds)
	case result.PrunedBy != "":
		tally.LeavePruned(claims, w.n, result.PrunedBy, int(result.Rounds))
	case !result.Lasso:
		leaveAll(tally, claims, int(result.Rounds))
	}
}

// confirm covers an instance plainly. The fallbackReason says what a faster path made of it, if one tried.
func (w *worker) confirm(ctx context.Context, index uint64, instance model.Instance, p *instanceRange, fallbackReason error) error {
	before := p.finding
	if err := judgePlainly(ctx, w.job, index, instance, p, fallbackReason == nil); err != nil {
		return err
	}
	switch {
	case syncrun.IsImpurity(fallbackReason):
		return w.faultAt(instance, fallbackReason)
	case errors.Is(fallbackReason, errFinding) && p.finding == before:
		return w.faultAt(instance, errUnrepeatable)
	}
	return nil
}
