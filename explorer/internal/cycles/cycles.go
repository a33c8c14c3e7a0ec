// Package cycles decides the claims that no single state or step can show: liveness, and for synchronous algorithms
// costs, relations, and end conditions on loops. It builds the whole state graph in flat arrays, judging the other
// claims on the way, and searches its strongly connected components.
package cycles

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// findsShortest reports whether any loop will do for a lasso. Otherwise a loop has to tour some steps or states, and
// the shortest tour is too hard to find.
func findsShortest(search job.Search) bool {
	sys := search.System
	fair := sys.Setting().Fairness != model.NoFairness && !synchronous(sys) && !lockStep(sys)
	return !slices.ContainsFunc(search.Plan.Claims, func(c judge.Claim) bool {
		return c.AlmostSurely || c.Kind == judge.Liveness && fair
	})
}

// onWholeRuns reports whether a claim can be decided only on the graph.
func onWholeRuns(claim *judge.Claim, sys *kernel.System) bool {
	return claim.Kind == judge.Liveness || claim.Kind == judge.Cost || claim.Kind == judge.Relation ||
		claim.Kind == judge.End && synchronous(sys)
}

func synchronous(sys *kernel.System) bool { return sys.Program().Signature().Kind == kernel.KindSync }

func lockStep(sys *kernel.System) bool {
	field, ok := sys.Program().(*kernel.Field)
	return ok && field.LockStep
}

// Run decides every claim of a search. It applies no reduction and saves no snapshot.
func Run(ctx context.Context, search job.Search) (job.Outcome, error) {
	if !findsShortest(search) {
		// Cutting the graph short could change which lasso is found, and MaxSteps depends on the threads.
		search.MaxSteps = -1
	}
	b := newBuilder(search, tables.New(search.Job, search.System))
	defer b.numbers.index.Free()
	if err := b.search(ctx); err != nil {
		if _, located := errors.AsType[*job.Fault](err); !located {
			err = &job.Fault{Err: err, System: search.System}
		}
		return job.Outcome{}, err
	}
	return b.outcome, nil
}

func (b *builder) search(ctx context.Context) (err error) {
	rounds := unlimited
	if synchronous(b.System) {
		if err = kernel.Guard(func() { rounds = b.RoundLimit(b.System.Instance()) }); err != nil {
			return err
		}
	}
	whole, err := b.build(ctx, rounds)
	if err != nil {
		return err
	}
	b.countStates()
	b.numbers.index.Free()
	b.outcome.Add(b.tables.Tally())
	if err = b.analyse(ctx, rounds, true); err != nil {
		return err
	}
	if b.fault != nil && (b.best == nil || len(b.best.edges) > b.fault.Run.Len()) {
		return b.fault
	}
	if b.best != nil {
		b.outcome.Finding = &job.Finding{Claim: b.best.claim}
		b.outcome.Finding.Run, err = b.run(b.best.path)
		return err
	}
	if whole {
		b.conclude(ctx)
	}
	if ctx.Err() != nil && b.outcome.Stopped == "" {
		b.outcome.Stopped = context.Cause(ctx).Error()
	}
	if b.outcome.Stopped != "" {
		b.outcome.Instances, b.outcome.Depth = 0, -1
		if !whole && len(b.graph.levels) > 2 {
			b.outcome.Depth = len(b.graph.levels) - 3
		}
		b.outcome.Notes.Add("a search for cycles cannot be resumed: a checkpoint keeps only the instances that were finished")
	}
	return b.tables.Recheck()
}

// build adds levels until the graph is whole, a limit is reached, or no further level can hold a lesser violation.
func (b *builder) build(ctx context.Context, rounds int) (whole bool, err error) {
	if err = b.addStarts(ctx); err != nil {
		return false, err
	}
	// Looking for loops each time the graph has grown eightfold finds a shallow one early, at little cost.
	const growth, firstLook = 8, 1 << 12
	nextLook := uint64(firstLook)
	for depth := 0; b.outcome.Stopped == ""; depth++ {
		b.expandLevel(ctx)
		if b.labeller.flips && synchronous(b.System) &&
			slices.ContainsFunc(b.Plan.Claims, func(c judge.Claim) bool { return c.Kind == judge.End }) {
			b.MaxSteps = -1 // A loop that counts as an end now has to tour the outcomes of its coins.
		}
		lo, hi := b.graph.level(depth + 1)
		switch {
		case b.outcome.Stopped != "" || b.fault != nil:
			return false, nil
		case lo == hi:
			return true, nil
		case depth >= b.longestWanted(-1):
			return false, nil
		case depth >= rounds:
			for _, claim := range b.Plan.Claims {
				b.outcome.Leave(claim.Name, fmt.Sprintf("a run neither ended nor repeated within %d rounds", rounds))
			}
			b.outcome.Instances = 1
			return false, nil
		case b.best == nil && uint64(lo) >= nextLook && uint64(hi) > nextLook+nextLook/4:
			nextLook = growth * uint64(lo)
			if err = b.analyse(ctx, rounds, false); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

// analyse looks for violations in the graph so far. Any that it finds is real, since a state that has yet to be
// expanded has no edge and is not an end.
func (b *builder) analyse(ctx context.Context, rounds int, last bool) error {
	g := b.graph
	g.labels, g.tasks = b.labeller.labels, len(b.labeller.tasks)
	for i := range b.Plan.Claims {
		claim, c := &b.Plan.Claims[i], &contest{graph: g, most: b.longestWanted(i)}
		var undecided string
		var err error
		switch {
		case ctx.Err() != nil || c.most < 0 || !onWholeRuns(claim, b.System):
		case claim.Kind == judge.Liveness:
			c.liveness(ctx, claim, b.System.Setting().Fairness)
		case claim.Kind == judge.End:
			c.endInLoop(ctx, claim)
		case !last:
		case claim.Kind == judge.Relation:
			undecided, err = b.relation(ctx, i)
		default:
			undecided, err = b.cost(ctx, c, claim, rounds)
		}
		if err != nil {
			return err
		}
		if c.best != nil {
			b.best = &violation{i, *c.best}
		} else if c.looped && c.most == unlimited && ctx.Err() == nil {
			undecided = "a loop breaks it, but no run into it was found: this is a bug in recount"
		}
		if undecided != "" {
			b.outcome.Leave(claim.Name, undecided)
		}
	}
	return nil
}

func (b *builder) cost(ctx context.Context, c *contest, claim *judge.Claim, rounds int) (undecided string, err error) {
	limits := costLimits{memory: math.MaxUint64, rounds: rounds}
	if b.Memory > 0 {
		limits.memory = b.Memory - min(b.Memory, b.bytes(0, 0))
	}
	if err = kernel.Guard(func() {
		limits.least, limits.most = claim.Cost.Limits(b.System.Instance())
		undecided = c.cost(ctx, claim.Cost, limits)
	}); err != nil {
		return "", blame(claim.Name, err)
	}
	return undecided, nil
}

// conclude completes the tally of a whole graph with no violation.
func (b *builder) conclude(ctx context.Context) {
	b.outcome.Instances = 1
	for i := range b.Plan.Claims {
		claim := &b.Plan.Claims[i]
		if onWholeRuns(claim, b.System) && b.exercises(ctx, claim) {
			b.outcome.Exercised.Add(claim.Name)
		}
		if claim.Kind == judge.Liveness && len(b.outcome.Pruned) > 0 {
			b.outcome.Leave(claim.Name, fmt.Sprintf("runs were cut off by the bound %q, so what they come to is unknown",
				b.outcome.Pruned[0]))
		}
	}
	if rule := closedLoop(anyState); synchronous(b.System) && !b.outcome.Ends {
		b.outcome.Ends = b.graph.findHomes(ctx, &rule) != nil
	}
	if b.System.Field() != nil && len(b.outcome.Pruned) == 0 {
		b.measureSettling(ctx)
	}
}

func (b *builder) exercises(ctx context.Context, claim *judge.Claim) bool {
	if claim.Kind == judge.End {
		rule := closedLoop(b.graph.holds(claim.Premise))
		return !slices.Contains(b.outcome.Exercised, claim.Name) && b.graph.findHomes(ctx, &rule) != nil
	}
	return b.graph.states() > 0 && (claim.Premise == nil || len(*b.graph.truth[claim.Premise]) > 0)
}

// measureSettling counts the rounds of the lock-step runs to a fixed point or, if none is claimed, to where the
// conditions hold for good.
func (b *builder) measureSettling(ctx context.Context) {
	if !lockStep(b.System) && !b.System.Program().(*kernel.Field).BothSchedulers {
		return
	}
	round, anyRound := b.labeller.tasks[kernel.Task{Verb: kernel.Round}]
	takesRound := func(state uint32) bool {
		edge, hi := b.graph.edges(state)
		return anyRound && edge < hi && b.graph.label(edge).task == round
	}
	var unsettled []func(uint32) bool
	for _, claim := range b.Plan.Claims {
		if claim.Temporal == judge.Terminates {
			unsettled = []func(uint32) bool{b.graph.ended.lacks}
			break
		} else if claim.Temporal == judge.EventuallyAlways {
			unsettled = append(unsettled, b.graph.fails(claim.Condition))
		}
	}
	if unsettled == nil {
		return
	}
	if worst, bounded := b.graph.settling(ctx, func(state uint32) bool {
		return takesRound(state) && slices.ContainsFunc(unsettled, func(bad func(uint32) bool) bool { return bad(state) })
	}); bounded {
		b.outcome.Settling = &worst
	}
}
