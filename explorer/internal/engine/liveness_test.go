package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/engine"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// drawn is a machine of one component whose moves are written out, as "0 a 1" for a move a from state 0 to state 1.
type drawn []string

func (drawn) Knows() model.Knowledge                       { return model.KnowsNothing }
func (drawn) StartShared(int, model.Coin) struct{}         { return struct{}{} }
func (drawn) Start(model.Node) int                         { return 0 }
func (drawn) SharedMoves(struct{}, func(string, struct{})) {}

func (d drawn) Moves(state int, _ struct{}, offer func(string, int, struct{})) {
	for _, move := range d {
		var from, to int
		var name string
		if _, err := fmt.Sscan(move, &from, &name, &to); err != nil {
			panic(err)
		}
		if from == state {
			offer(name, to, struct{}{})
		}
	}
}

func (d drawn) spec(fairness model.Fairness, claims ...properties.Property) spec.Spec {
	return spec.Machine("drawn", d, claims...).
		Default(spec.Scope{MinSize: 1, MaxSize: 1, Setting: model.Setting{Fairness: fairness}})
}

func at(states ...int) properties.Condition {
	return properties.Every(func(state int) bool { return slices.Contains(states, state) })
}

var reachesNine = properties.Eventually("reaches-nine", at(9))

func check(t *testing.T, s spec.Spec, options explorer.Options) *explorer.Result {
	t.Helper()
	result, err := explorer.Check(t.Context(), s, options)
	require.NoError(t, err)
	return result
}

// shape tells the verdict, and of a counterexample its length and where its loop starts.
func shape(t *testing.T, s spec.Spec) string {
	t.Helper()
	result := check(t, s, explorer.Options{})
	switch found := result.Counterexample; {
	case found == nil:
		return string(result.Verdict)
	case found.LoopStart == nil:
		return fmt.Sprintf("%s in %d", found.Property, found.Steps)
	default:
		return fmt.Sprintf("%s in %d, looping from %d", found.Property, found.Steps, *found.LoopStart)
	}
}

func TestEventuallyIsJudgedOnCycles(t *testing.T) {
	graph := drawn{"0 a 1", "1 a 2", "2 a 1", "0 a 9"}
	assert.Equal(t, "reaches-nine in 3, looping from 1", shape(t, graph.spec(model.WeakFairness, reachesNine)))
}

func TestEventuallyIsJudgedOnEachOfTwoPathsThatJoin(t *testing.T) {
	graph := drawn{"0 a 9", "9 a 3", "0 b 1", "1 a 2", "2 a 3"}
	assert.Equal(t, "reaches-nine in 3", shape(t, graph.spec(model.WeakFairness, reachesNine)))
}

func TestADeadEndRepeatsForEver(t *testing.T) {
	graph := drawn{"0 a 9", "9 a 1"}
	assert.Equal(t, "again in 2", shape(t, graph.spec(model.WeakFairness, properties.AlwaysEventually("again", at(9)))))
	assert.Equal(t, "holds", shape(t, graph.spec(model.WeakFairness, properties.AlwaysEventually("again", at(1)))))
}

func TestFairnessIsJudgedOnEdgesNotStates(t *testing.T) {
	// Move b is enabled throughout the loop. It is taken only on edges that leave it, unless the last is there.
	graph := drawn{"0 a 1", "1 a 0", "0 b 9", "1 b 9"}
	assert.Equal(t, "holds", shape(t, graph.spec(model.WeakFairness, reachesNine)))
	assert.Equal(t, "reaches-nine in 2, looping from 0", shape(t, append(graph, "1 b 0").spec(model.WeakFairness, reachesNine)))
}

func TestTheThreeStrengthsOfFairness(t *testing.T) {
	const lasso = "reaches-nine in 2, looping from 0"
	always, sometimes := drawn{"0 a 1", "1 a 0", "0 b 9", "1 b 9"}, drawn{"0 a 1", "1 a 0", "1 b 9"}
	assert.Equal(t, lasso, shape(t, always.spec(model.NoFairness, reachesNine)))
	assert.Equal(t, lasso, shape(t, sometimes.spec(model.WeakFairness, reachesNine)))
	assert.Equal(t, "holds", shape(t, sometimes.spec(model.StrongFairness, reachesNine)))
}

func TestAStronglyFairLoopCanLieInsideAnUnfairComponent(t *testing.T) {
	graph := drawn{"0 a 1", "0 b 9", "1 a 0", "1 a 2", "2 a 1"}
	assert.Equal(t, "reaches-nine in 3, looping from 1", shape(t, graph.spec(model.StrongFairness, reachesNine)))
}

func TestALassoMayMeetItsPremiseInsideTheLoop(t *testing.T) {
	graph := drawn{"0 a 1", "1 a 2", "2 a 0"}
	assert.Equal(t, "answers in 3, looping from 0",
		shape(t, graph.spec(model.WeakFairness, properties.LeadsTo("answers", at(2), at(9)))))
}

func TestTheLeastOfSafetyAndLivenessIsReported(t *testing.T) {
	graph := drawn{"0 a 1", "1 a 0", "0 a 2", "2 a 3", "3 a 4", "4 a 9"}
	avoids := func(state int) properties.Property {
		return properties.Invariant("avoids", properties.Every(func(s int) bool { return s != state }))
	}
	const lasso = "reaches-nine in 2, looping from 0"
	assert.Equal(t, "avoids in 1", shape(t, graph.spec(model.WeakFairness, reachesNine, avoids(2))))
	assert.Equal(t, "avoids in 2", shape(t, graph.spec(model.WeakFairness, avoids(3), reachesNine)))
	assert.Equal(t, lasso, shape(t, graph.spec(model.WeakFairness, reachesNine, avoids(3))))
	assert.Equal(t, lasso, shape(t, graph.spec(model.WeakFairness, avoids(4), reachesNine)))
}

var belowFive = spec.Bound("states below 5", func(state int) bool { return state < 5 })

func TestACutOffStateIsNotADeadEndAndLeavesLivenessOpen(t *testing.T) {
	result := check(t, drawn{"0 a 1", "1 a 5"}.spec(model.WeakFairness, reachesNine).With(belowFive), explorer.Options{})
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Contains(t, result.Reason, "states below 5")
}

func TestAStepThatABoundCutsOffStillCountsForFairness(t *testing.T) {
	assert.Equal(t, "inconclusive", shape(t, drawn{"0 a 1", "1 a 0", "0 b 5", "1 b 5"}.spec(model.WeakFairness, reachesNine).With(belowFive)))
}

func TestAFairLassoWithinABoundIsStillReported(t *testing.T) {
	assert.Equal(t, "reaches-nine in 2, looping from 0",
		shape(t, drawn{"0 a 1", "1 a 0", "0 a 5"}.spec(model.WeakFairness, reachesNine).With(belowFive)))
}

func TestAPremiseThatNeverHoldsIsVacuous(t *testing.T) {
	assert.Equal(t, "inconclusive", shape(t, drawn{"0 a 9"}.spec(model.WeakFairness, properties.LeadsTo("answers", at(7), at(9)))))
}

func TestAPanicInALivenessPropertyIsAnError(t *testing.T) {
	fragile := properties.Eventually("fragile", properties.Every(func(state int) bool { return 1/(2-state) > 1 }))
	search := searchOf(t, drawn{"0 a 1", "1 a 2"}.spec(model.WeakFairness, fragile), spec.Scope{})
	_, err := engine.Instance(t.Context(), search)
	fault, ok := errors.AsType[*job.UserError](err)
	require.True(t, ok, err)
	require.ErrorContains(t, err, "property fragile")
	assert.Equal(t, 2, fault.Run.Len())
}

func searchOf(t *testing.T, s spec.Spec, scope spec.Scope) job.Search {
	t.Helper()
	search, err := oracle.SearchOf(s, scope)
	require.NoError(t, err)
	trustPurity(search.Job)
	return search
}

func outcomeOf(t *testing.T, search job.Search) job.Outcome {
	t.Helper()
	outcome, err := engine.Instance(t.Context(), search)
	require.NoError(t, err)
	return outcome
}

func TestDifferentialThreadsKeepALivenessViolation(t *testing.T) {
	search := searchOf(t, lcrasync.Spec.Variant("leader-forwards"), descending(8, "termination"))
	alone := outcomeOf(t, search)
	require.True(t, replay(t, search, alone.Finding).Lasso)
	assert.Greater(t, alone.States, uint64(4000))
	for _, search.Workers = range []int{2, 8} {
		assert.Equal(t, alone, outcomeOf(t, search))
	}
}

func TestAStoppedSearchForCyclesClaimsNothingAndResumes(t *testing.T) {
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("enough"))
	for reason, limit := range map[string]func(*job.Search) context.Context{
		"the limit of 100 states": func(s *job.Search) context.Context { s.MaxStates = 100; return t.Context() },
		"the memory limit":        func(s *job.Search) context.Context { s.Memory = 300_000; return t.Context() },
		"enough":                  func(*job.Search) context.Context { return cancelled },
	} {
		search := searchOf(t, lcrasync.Spec, descending(10, "termination"))
		saved := &memorySnapshots{}
		search.Snapshots = saved
		ctx := limit(&search)
		outcome, err := engine.Instance(ctx, search)
		require.NoError(t, err)
		assert.Contains(t, outcome.Stopped, reason)
		assert.Zero(t, outcome.Instances)
		resumed := searchOf(t, lcrasync.Spec, descending(10, "termination"))
		whole := outcomeOf(t, resumed)
		resumed.Snapshots = saved
		assert.Equal(t, whole, outcomeOf(t, resumed))
	}
}

// counter counts for ever, and may instead step back at 3.
type counter struct{ model.NoComponents[int] }

func (counter) StartShared(int, model.Coin) int { return 0 }

func (counter) SharedMoves(count int, offer func(string, int)) {
	if offer("step", count+1); count == 3 {
		offer("step", count-1)
	}
}

func TestALassoIsFoundInAnEndlessGraph(t *testing.T) {
	endless := spec.Machine("counter", counter{}, properties.Termination()).Default(spec.Sizes(1, 1))
	assert.Equal(t, "termination in 4, looping from 2", shape(t, endless))
}
