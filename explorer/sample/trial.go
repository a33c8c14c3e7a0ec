package sample

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/recount-checker/recount/explorer/internal/engine/walk"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// The work that one run may spend beyond its first execution: see walk.Walker.Work.
const (
	climbBudget  = 40_000
	branchBudget = 3_000
	branchSteps  = 120
	auditBudget  = 2_000
	// One run in climbEvery climbs, and one in auditEvery is repeated to catch impurity.
	climbEvery = 8
	auditEvery = 8
)

// trial is one numbered run: an instance, an execution of it, and further executions that start from that one.
type trial struct {
	*sampler
	ctx    context.Context
	number int
	random *rand.Rand
	// instance is the latest to have been run.
	instance model.Instance
	tally    job.Coverage
	tried    map[string]uint64
	found    *failure
	err      error
}

func (s *sampler) try(ctx context.Context, b *batch, number int) *trial {
	t := &trial{
		sampler: s, ctx: ctx, number: number, random: rand.New(rand.NewPCG(s.options.Seed, uint64(number))),
		tally: job.Coverage{Instances: 1}, tried: map[string]uint64{},
	}
	// Uniform orders almost never come near the sorted ones, which are the extremes of many algorithms.
	ordinal, how := number-b.first, anyOrder
	if ordinal < int(nearlySorted) && b.end-b.first > 1 {
		how = order(ordinal)
	}
	// Example needs no flags, writes no files and keeps no state, unlike rapid.Check.
	instance := rapid.Custom(func(r *rapid.T) model.Instance { return s.draw(r, b.templates, how) }).
		Example(t.random.IntN(math.MaxInt))
	t.err = t.explore(instance, ordinal)
	return t
}

func (t *trial) explore(instance model.Instance, ordinal int) error {
	walker, first, err := t.begin(instance)
	if err != nil {
		return err
	}
	switch {
	case t.found != nil:
	case branches(walker.System.Rules(), first.Run):
		if err = t.branch(walker, first); err == nil && t.found == nil && ordinal%searchEvery == searchEvery-1 {
			err = t.searchLoops(walker.System)
		}
	default:
		if ordinal%climbEvery == climbEvery/2 {
			walker, first, err = t.climb(walker, first)
		}
		t.addCosts(first)
	}
	switch {
	case err != nil:
		return err
	case t.found != nil:
		return t.auditFailure()
	case ordinal%auditEvery == 0:
		return walker.Audit(first.Run, auditBudget)
	}
	return nil
}

func (t *trial) auditFailure() error {
	walker, err := walk.New(t.ctx, t.plan, t.found.given, t.options.MaxRounds)
	if err != nil {
		return err
	}
	return walker.Audit(t.found.run, climbBudget)
}

func (t *trial) begin(instance model.Instance) (*walk.Walker, *walk.Walk, error) {
	walker, err := walk.New(t.ctx, t.plan, instance, t.options.MaxRounds)
	if err != nil {
		return nil, nil, err
	}
	t.instance = instance
	taken, err := t.execute(walker, nil, guessSteps(walker.System))
	return walker, taken, err
}

// branches reports whether the instance of a run has other runs too.
func branches(rules *lts.System, run kernel.Run) bool {
	return !rules.Rounds || len(rules.Rules) > 1 ||
		slices.ContainsFunc(run.Steps, func(step kernel.Step) bool { return len(step.Coins)+len(step.Action.Inputs) > 0 })
}

// execute goes on from a prefix under a new schedule, and notes what that covered.
func (t *trial) execute(walker *walk.Walker, prefix []kernel.Step, steps int) (*walk.Walk, error) {
	schedule := walk.Draw(t.random, steps)
	taken, err := walker.Sample(prefix, schedule)
	if err = cmp.Or(t.ctx.Err(), err); err != nil {
		return nil, err
	}
	if taken.Violation != nil {
		t.found = &failure{t.instance, walker.System, taken.Run, taken.Claim}
		return taken, nil
	}
	t.count(walker.System.Rules(), taken, schedule.Strategy)
	job.Observe(t.ctx, job.SampledRun{Run: taken.Run, System: walker.System, Claims: t.plan.Claims, Ended: taken.Ended, Cut: taken.Cut})
	t.tally.Pruned.Add(walker.Pruned...)
	if err = t.cover(walker.System, taken.Run, len(prefix)); err != nil {
		return nil, walker.Fault(err, taken.Run)
	}
	return taken, nil
}

func (t *trial) count(rules *lts.System, taken *walk.Walk, strategy walk.Strategy) {
	t.tried["executions"]++
	if !rules.Rounds {
		t.tried[map[walk.Strategy]string{
			walk.Uniform: "executions under a uniform schedule", walk.Rotation: "executions under a rotating schedule",
			walk.TaskPriority: "executions under priorities (PCT)", walk.NodePriority: "executions under priorities (PCT)",
			walk.Delays: "executions under random delays",
		}[strategy]]++
	}
	if len(taken.Run.Steps) > 0 && taken.Run.Last().Used.Total() > 0 {
		t.tried["executions with faults"]++
	}
	if taken.Cut {
		t.tried["executions given up at the limit on rounds or steps"]++
	}
}

func (t *trial) cover(sys *kernel.System, run kernel.Run, from int) error {
	if len(run.Steps) == 0 {
		return nil
	}
	for i := range t.plan.Claims {
		claim := &t.plan.Claims[i]
		if slices.Contains(t.tally.Exercised, claim.Name) {
			continue
		}
		if exercised, err := claim.Exercised(sys, run); err != nil {
			return err
		} else if exercised {
			t.tally.Exercised.Add(claim.Name)
		}
	}
	named := map[kernel.Value]bool{} // Naming a message's kind is slow.
	return kernel.Guard(func() {
		for _, step := range run.Steps[from:] {
			t.tally.Cover(t.plan, step.Action, nil)
			t.tally.Hear(t.plan, step.Sent, step.Emitted)
			for i := 0; t.plan.KindOf != nil && i < len(step.Sent); i++ {
				if message := step.Sent[i].Message; !named[message] {
					named[message] = true
					t.tally.SentKinds.Add(t.plan.KindOf(message))
				}
			}
		}
	})
}

// branch backs up to a step at which some node was in a state not seen before, and goes another way from there. A deep
// bug needs several unlikely things in a row, and this way each has to happen only once.
func (t *trial) branch(walker *walk.Walker, taken *walk.Walk) (err error) {
	seen := map[kernel.Value]bool{}
	var prefixes [][]kernel.Step
	// A protocol has a link for each pair of actors, and so would get few steps for its work.
	budget := max(branchBudget, branchSteps*walker.Weight)
	for from, tries := 0, 0; walker.Work < budget && tries < 32; tries++ {
		steps := taken.Run.Steps
		for i := from; i < len(steps); i++ {
			known := len(seen)
			seen[steps[i].State.Shared] = true
			for _, local := range steps[i].State.Nodes {
				seen[local] = true
			}
			if len(seen) > known {
				prefixes = append(prefixes, steps[:i+1])
			}
		}
		var prefix []kernel.Step
		if len(prefixes) > 0 && t.random.IntN(4) > 0 {
			prefix = prefixes[max(t.random.IntN(len(prefixes)), t.random.IntN(len(prefixes)))]
		}
		from = len(prefix)
		if taken, err = t.execute(walker, prefix, max(len(steps)-from, 8)); err != nil || t.found != nil {
			return err
		}
	}
	return nil
}

// climb moves to neighbouring instances that come at least as near to one of the cost bounds, and returns the last.
func (t *trial) climb(walker *walk.Walker, taken *walk.Walk) (*walk.Walker, *walk.Walk, error) {
	bounds := slices.DeleteFunc(slices.Clone(t.plan.Claims), func(c judge.Claim) bool { return c.Kind != judge.Cost })
	if len(bounds) == 0 || !t.freeUIDs() && !t.freeEdges() && !t.freeWeights() {
		return walker, taken, nil
	}
	// Rounds vary less than messages, so of two bounds drawn, one on messages wins.
	bound := bounds[t.random.IntN(len(bounds))].Cost
	if other := bounds[t.random.IntN(len(bounds))].Cost; other.Measure == judge.Messages {
		bound = other
	}
	n := len(walker.System.Instance().UIDs)
	for spent, tries := 0, 0; (spent < climbBudget || tries < 2) && tries < n*n; tries++ {
		next, nextTaken, err := t.begin(t.mutated(*walker.System.Instance(), t.random))
		if err != nil || t.found != nil {
			return walker, taken, err
		}
		spent += next.Work
		t.tried["steps of climbing towards a cost bound"]++
		if slack(bound, next.System, nextTaken.Run) <= slack(bound, walker.System, taken.Run) {
			walker, taken = next, nextTaken
		}
	}
	return walker, taken, nil
}

// slack is how far a run stays below a bound's upper limit. The bound has been judged on it, so it does not panic.
func slack(bound *judge.CostBound, sys *kernel.System, run kernel.Run) int {
	_, most := bound.Limits(sys.Instance())
	if bound.Measure == judge.Rounds {
		return most - run.Len()
	}
	return most - messages(run)
}

func messages(run kernel.Run) (total int) {
	for _, step := range run.Steps {
		total += len(step.Sent)
	}
	return total
}

func (t *trial) addCosts(taken *walk.Walk) {
	costs := func(cost int) job.Costs {
		return job.Costs{Runs: 1, Min: uint64(cost), Max: uint64(cost), Total: big.NewInt(int64(cost)), Worst: uint64(t.number)}
	}
	if taken.Ended {
		t.tally.Messages, t.tally.Rounds = costs(messages(taken.Run)), costs(taken.Run.Len())
	}
}
