package explorer_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

func ExampleCheck() {
	result, err := explorer.Check(context.Background(), lcr.Spec, explorer.Options{Scope: spec.Sizes(5, 5)})
	if err != nil {
		panic(err)
	}
	size := result.Sizes[0]
	fmt.Println(result.Verdict, "on", size.Instances, "rings, with at most", size.Messages.Max, "messages")
	// Output: holds on 24 rings, with at most 15 messages
}

func ExampleRun() {
	scope := spec.Scope{Instances: topology.Selection{UIDs: topology.Exactly(3, 1, 2)}}
	run, err := explorer.Run(context.Background(), lcr.Spec, explorer.RunOptions{Scope: scope})
	if err != nil {
		panic(err)
	}
	fmt.Println(run.Leaders, run.Rounds, run.Messages)
	// Output: [3] 3 5
}

func TestWhatSaysNothingIsVacuous(t *testing.T) {
	never := properties.Some(atLeast(3))
	for _, claims := range [][]properties.Property{
		nil,
		{natural.Given(never)},
		{properties.Sometimes("reaches-3", never)},
		{properties.LeadsTo("then", never, never)},
		{natural, properties.AtEnd("last", never).Given(never)},
	} {
		result := check(t, spec.Machine("counters", counters{limit: 2}, claims...), sized(1, 2))
		assert.Equal(t, explorer.Inconclusive, result.Verdict)
		assert.Contains(t, result.Reason, "vacuous")
		assert.Len(t, result.Unexercised.Premises, min(1, len(claims)))
	}
}

func TestVacuityIsJudgedOverTheWholeCheck(t *testing.T) {
	pair := properties.Sometimes("pair", properties.Nodes(atLeast(1), func(w properties.World[bool]) error {
		if w.Count(true) < 2 {
			return w.Blame("no pair")
		}
		return nil
	}))
	algorithm := spec.Machine("counters", counters{limit: 1}, pair).With(spec.MoveNames("count", "reset"))
	assert.Equal(t, explorer.Inconclusive, check(t, algorithm, sized(1, 1)).Verdict)
	result := check(t, algorithm, sized(1, 2))
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.Equal(t, []string{"reset"}, result.Unexercised.Actions)
}

func TestABoundIsScopeButWithholdsLiveness(t *testing.T) {
	algorithm := spec.Machine("counters", counters{limit: 100}, natural).Offer(properties.Termination()).
		With(spec.Bound("counts up to 2", func(count int) bool { return count <= 2 }))
	options := sized(2, 2)
	result := check(t, algorithm, options)
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.Equal(t, uint64(9), result.Sizes[0].States)
	assert.Equal(t, []string{"counts up to 2"}, result.PrunedBy)
	assert.Contains(t, result.Scope, "counts up to 2")

	options.Scope.Properties = []string{"natural", "termination"}
	result = check(t, algorithm, options)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Equal(t, []string{"natural holds", "termination inconclusive"}, verdicts(result))
}

func TestALimitNeverGivesHolds(t *testing.T) {
	algorithm := spec.Machine("counters", counters{limit: 9}, natural)
	options := sized(1, 5)
	options.MaxStates = 500
	result := check(t, algorithm, options)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.False(t, result.Exhaustive)
	assert.Contains(t, result.Reason, "limit of 500 states")
	require.Len(t, result.Sizes, 3)
	assert.NotNil(t, result.Sizes[2].Depth)

	options = sized(4, 4)
	options.MaxRounds = 3
	assert.Equal(t, explorer.Inconclusive, check(t, lcr.Spec, options).Verdict)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, stopped := range []spec.Spec{algorithm, lcr.Spec} {
		result, err := explorer.Check(cancelled, stopped, sized(5, 5))
		require.NoError(t, err)
		assert.Equal(t, explorer.Inconclusive, result.Verdict)
	}
}

func TestAnUnboundedModelStopsAtTheMemoryLimit(t *testing.T) {
	options := sized(6, 6)
	options.Memory, options.RescueCheckpoints = 16<<20, t.TempDir()
	result := check(t, spec.Machine("counters", counters{limit: 1 << 40}, natural), options)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Contains(t, result.Reason, "memory")
	assert.DirExists(t, result.Checkpoint)
}

func TestTheCounterexampleHasTheFewestFaultsEvenIfLonger(t *testing.T) {
	// Nobody leads once the larger of two UIDs is lost. Crashing both nodes ends the run as soon, with two faults.
	options := sized(2, 2)
	options.Scope.Properties = []string{"leader-elected"}
	options.Scope.Setting.Faults = model.Faults{Loss: 2, Crash: 2}
	found := check(t, lcrasync.Spec, options).Counterexample
	require.NotNil(t, found)
	assert.Equal(t, 1, found.Faults)

	options.Scope = spec.Scope{MinSize: 3, MaxSize: 3, Properties: options.Scope.Properties, Setting: options.Scope.Setting}
	found = check(t, lcr.Spec, options).Counterexample
	require.NotNil(t, found)
	assert.Equal(t, 1, found.Faults)
}

func TestFaultyModelsAreErrors(t *testing.T) {
	var calls atomic.Int64
	impure := properties.Invariant("impure", properties.Every(func(int) bool { return calls.Add(1)%2 == 0 }))
	_, err := explorer.Check(t.Context(), spec.Machine("counters", counters{limit: 2}, impure), sized(1, 1))
	require.ErrorContains(t, err, "impure")

	panicky := counters{limit: 5, visit: func(count int) { _ = make([]int, 3)[count] }}
	_, err = explorer.Check(t.Context(), spec.Machine("counters", panicky, natural), sized(1, 1))
	var faulty *explorer.ModelError
	require.ErrorAs(t, err, &faulty)
	require.ErrorContains(t, err, "index out of range")
	require.ErrorContains(t, err, "check_test.go")
	assert.Equal(t, 3, faulty.Trace.Len())

	inProperty := properties.Invariant("divides", properties.Every(func(count int) bool { return 6/(2-count) > 0 }))
	_, err = explorer.Check(t.Context(), spec.Machine("counters", counters{limit: 5}, inProperty), sized(1, 1))
	require.ErrorAs(t, err, &faulty)
	assert.ErrorContains(t, err, "divide by zero")
}

func TestAJobOfMoreThanADayIsRefused(t *testing.T) {
	_, err := explorer.Check(t.Context(), lcr.Spec, sized(1, 40))
	require.ErrorIs(t, err, topology.ErrTooLarge)
	assert.ErrorContains(t, err, "about 2.0e46") // 39!
}
