package explore_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/explore"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

var long = os.Getenv("RECOUNT_LONG") != ""

// trial is a random case with what the naive methods say of it.
type trial struct {
	oracle.Case
	search job.Search
	*oracle.Expectation
}

// census counts what the cases of a test showed, so that the test cannot pass by meeting only dull ones.
type census map[string]int

func (c census) note(what string, happened bool) {
	if happened {
		c[what]++
	}
}

func (c census) requireAtLeast(t *testing.T, least int, things ...string) {
	t.Helper()
	t.Log(c)
	for _, what := range things {
		require.GreaterOrEqual(t, c[what], least, "too few cases showed: %s", what)
	}
}

// eachTrial goes through the small cases among the first seeds of a family. Fixed seeds let the census be asserted.
func eachTrial(t *testing.T, family oracle.Family, seeds int, kinds []judge.Kind, check func(*testing.T, trial)) {
	t.Helper()
	mostStates := uint64(150)
	if long {
		seeds, mostStates = 3*seeds, 300
	}
	if soak := os.Getenv("RECOUNT_SEEDS"); soak != "" {
		_, err := fmt.Sscan(soak, &seeds)
		require.NoError(t, err)
		mostStates = 1000
	}
	for seed := range uint64(seeds) {
		c := family.Case(seed, kinds...)
		search, err := c.Search()
		require.NoError(t, err)
		expected, err := oracle.Expect(t.Context(), search, mostStates)
		require.NoError(t, err)
		if expected != nil {
			within(t, c, func() { check(t, trial{c, search, expected}) })
		}
	}
}

func within(t *testing.T, c oracle.Case, check func()) {
	defer func() {
		if t.Failed() {
			t.Logf("the case is %#v", c)
		}
	}()
	check()
}

// replay re-executes a finding's choices through the reference semantics, and requires the judge to accept it.
func replay(t *testing.T, search job.Search, found *job.Finding) kernel.Run {
	t.Helper()
	run := kernel.Run{Lasso: found.Run.Lasso, LoopStart: found.Run.LoopStart}
	var state *kernel.State
	for _, choice := range found.Run.Steps {
		step, err := search.System.Apply(state, choice.Action, kernel.Scripted(choice.Coins))
		require.NoError(t, err)
		bound, err := search.System.Beyond(step.State)
		require.NoError(t, err)
		require.Empty(t, bound)
		state, run.Steps = step.State, append(run.Steps, step)
	}
	violation, err := search.Plan.Claims[found.Claim].Judge(search.System, run)
	require.NoError(t, err)
	require.NotNil(t, violation, "the judge does not accept the finding")
	require.Equal(t, run.Len(), violation.Step)
	return run
}

// requireVerdict searches the trial's instance, and compares all that no reduction may change.
func (c trial) requireVerdict(t *testing.T) job.Outcome {
	t.Helper()
	outcome, err := explore.Instance(t.Context(), c.search)
	require.NoError(t, err)
	require.Empty(t, outcome.Stopped)
	require.Equal(t, c.Violated(), outcome.Finding != nil, "the verdict")
	if outcome.Finding != nil {
		replay(t, c.search, outcome.Finding)
		return outcome
	}
	require.Equal(t, c.Whole.Pruned, outcome.Pruned)
	require.Equal(t, c.Whole.Verbs, outcome.Verbs)
	require.Equal(t, c.Whole.Moves, outcome.Moves)
	for _, claim := range c.search.Plan.Claims {
		if claim.CanBeVacuous() {
			require.Equal(t, slices.Contains(c.Whole.Exercised, claim.Name), slices.Contains(outcome.Exercised, claim.Name),
				"whether %s is exercised", claim.Name)
		}
		if claim.Cost == nil || claim.Cost.Phase == nil {
			require.Equal(t, claim.Kind == judge.Liveness && c.Whole.Pruned != nil, outcome.Undecided[claim.Name] != "")
		}
	}
	return outcome
}

// promisesShortest reports whether every lasso of the trial is promised to be a shortest one.
func (c trial) promisesShortest() bool {
	deterministic := !slices.ContainsFunc(c.Graph.Edges, func(edges []oracle.Edge) bool { return len(edges) > 1 })
	return deterministic || !slices.ContainsFunc(c.search.Plan.Claims, func(claim judge.Claim) bool {
		return claim.AlmostSurely || claim.Kind == judge.Liveness && c.search.System.Setting().Fairness != model.NoFairness
	})
}

func TestDifferentialWholeRuns(t *testing.T) {
	seen := census{}
	for _, family := range oracle.Searched {
		kinds := []judge.Kind{judge.Liveness, judge.Liveness, judge.Liveness, judge.Liveness, judge.State, judge.Step}
		seeds := 150
		if family == oracle.BranchingSync {
			kinds, seeds = nil, 300
		}
		eachTrial(t, family, seeds, kinds, func(t *testing.T, c trial) {
			outcome := c.requireVerdict(t)
			found := outcome.Finding
			if found == nil {
				require.Equal(t, c.Whole.States, outcome.States)
				require.Equal(t, c.Whole.Transitions, outcome.Transitions)
				seen["holds"]++
				return
			}
			claim := &c.search.Plan.Claims[found.Claim]
			seen.note(string(claim.Kind), true)
			seen.note(fmt.Sprint(c.search.System.Setting().Fairness, " lasso"), found.Run.Lasso)
			seen.note(fmt.Sprint(claim.Temporal, " lasso"), found.Run.Lasso && claim.Kind == judge.Liveness)
			seen.note("sure lasso", found.Run.Lasso && claim.AlmostSurely)
			if c.Safety != nil {
				require.LessOrEqual(t, found.Run.Len(), c.Safety.Run.Len())
			}
			if !c.promisesShortest() {
				return
			}
			least, length, complete, err := c.Graph.Least(c.search.Plan.Claims, found.Run.Len(), 100)
			require.NoError(t, err)
			if complete {
				require.Equal(t, length, found.Run.Len())
				require.Equal(t, least.Name, claim.Name)
				seen.note("shortest lasso", found.Run.Lasso)
			}
		})
	}
	seen.requireAtLeast(t, 5, "holds", "state", "step", "end", "cost", "liveness", "weak lasso", "strong lasso",
		"none lasso", "sure lasso", "shortest lasso", "eventually lasso", "leads-to lasso", "eventually-always lasso",
		"always-eventually lasso", "terminates lasso")
}
