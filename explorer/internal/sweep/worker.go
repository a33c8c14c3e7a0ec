package sweep

import (
	"context"
	"errors"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/single"
	"github.com/recount-checker/recount/model"
)

// mostTabledNodes is the size of the largest network that runs on tables. A larger one has few instances, and long
// runs in which most nodes are idle.
const mostTabledNodes = 64

// worker is one thread's share of a sweep. It tries an instance on tables, then by direct calls, and last plainly.
// Only the plain path reports a finding or a panic.
type worker struct {
	*Sweep
	calls   *single.Caller
	tuned   *tuned // Nil until needed, and once full.
	bundled *bundled
	width   int // That of the next bundles.
	// served counts the instances that the tables have taken, and rest those to be run directly before new tables.
	served, rest uint64
	// impurity is the first that repeating the tables' calls has shown.
	impurity error
}

func (w *worker) cover(ctx context.Context, p *piece) {
	if w.bundled != nil {
		w.bundled.doubted = 0
	}
	for next := p.lo; next < p.hi && p.err == nil; next++ {
		var doubt error
		if w.rules != nil && w.rest == 0 && w.n <= mostTabledNodes {
			if next, doubt = w.coverOnTables(ctx, next, p); next == p.hi {
				break
			}
		}
		switch instance := w.space.At(next); {
		case ctx.Err() != nil:
			p.err = ctx.Err()
		case w.rules == nil || doubt == errFinding || single.IsImpurity(doubt): //nolint:errorlint // It is never wrapped.
			p.err = w.confirm(ctx, next, instance, p, doubt)
		default:
			w.rest -= min(w.rest, 1)
			p.err = w.coverDirectly(ctx, next, instance, p)
		}
	}
}

var errFinding = errors.New("the instance violates a claim")

func (w *worker) tables() *tuned {
	if w.tuned == nil {
		w.tuned, w.served = newTuned(w.job, w.calls, w.rules, w.n, w.room), 0
	}
	return w.tuned
}

// coverOnTables goes on to the end of the piece, or returns the first instance that it cannot take and why.
func (w *worker) coverOnTables(ctx context.Context, from uint64, p *piece) (next uint64, doubt error) {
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
					doubt = errFinding
					return
				}
				next++
			}
		}
	}); panicked != nil {
		doubt = panicked
	}
	t.flush(&p.tally)
	if w.served += next - from; t.automaton.full {
		w.dropTables()
	}
	return next, doubt
}

// bundles returns nil if the rest of a piece is better taken an instance at a time.
func (w *worker) bundles(p *piece) *bundled {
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
		w.bundled = newBundled(w.tuned, w.width)
	}
	// A bundle in doubt is wasted work, so a piece in which most are gives up on them.
	const patience = 8
	if w.bundled.doubted > patience {
		return nil
	}
	return w.bundled
}

// dropTables gives up on tables for a while if they have saved few calls.
func (w *worker) dropTables() {
	const leastStepsPerMiss, restPerServed = 4, 16
	if w.tuned.history.rounds*uint64(w.n) < leastStepsPerMiss*w.tuned.automaton.misses {
		w.rest = restPerServed * (w.served + 1)
	}
	w.recheck()
	w.tuned, w.bundled = nil, nil
}

func (w *worker) coverDirectly(ctx context.Context, index uint64, instance model.Instance, p *piece) error {
	sys, err := w.job.Plan.System(instance)
	if err != nil {
		return err
	}
	result, err := single.RunUpTo(ctx, w.job, sys, nil, p.mostRounds())
	switch found := result.Violation; {
	case errors.Is(err, job.ErrBranches):
		return err
	case err != nil:
		return w.confirm(ctx, index, instance, p, err)
	case ctx.Err() != nil:
		return ctx.Err()
	case found != nil && p.improves(found.Step, result.Violated):
		if w.n > mostTabledNodes { // The plain path keeps every state, so spare it the rest of the run.
			shortened := &piece{maxSteps: found.Step}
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

func (w *worker) count(index uint64, result *single.Result, tally *job.Tally) {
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

// confirm covers an instance plainly. The doubt says what a faster path made of it, if one tried.
func (w *worker) confirm(ctx context.Context, index uint64, instance model.Instance, p *piece, doubt error) error {
	before := p.finding
	if err := judgePlainly(ctx, w.job, index, instance, p, doubt == nil); err != nil {
		return err
	}
	switch {
	case single.IsImpurity(doubt):
		return w.faultAt(instance, doubt)
	case errors.Is(doubt, errFinding) && p.finding == before:
		return w.faultAt(instance, errUnrepeatable)
	}
	return nil
}
