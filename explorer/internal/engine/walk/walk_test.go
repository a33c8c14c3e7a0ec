package walk_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/engine/walk"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// The stepper's actions and states are those of a system that is asked afresh, and the monitors agree with judge.
func TestDifferentialAgainstWholeRuns(t *testing.T) {
	const steps = 120
	violated := 0
	for _, family := range append(oracle.Searched, oracle.Sync) {
		for seed := range uint64(120) {
			name := fmt.Sprint(family, " ", seed)
			search, err := family.Case(seed).Search()
			require.NoError(t, err)
			sys, random := search.System, func() *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
			run, stopped, err := walk.Random(t.Context(), sys, random(), steps)
			require.NoError(t, err, name)
			if len(run.Steps) == 0 {
				continue
			}
			retake(t, sys, run, name)
			claim, want, _, err := judge.First(search.Plan.Claims, sys, run)
			require.NoError(t, err, name)
			whole, err := walk.Follow(t.Context(), search.Job, sys, random(), steps, steps)
			require.NoError(t, err, name)
			require.Nil(t, whole.Long, name)
			require.Equal(t, run.Len(), whole.Run.Len(), name)
			followed, err := walk.Follow(t.Context(), search.Job, sys, random(), -1, steps)
			require.NoError(t, err, name)
			got := followed.Long
			if want != nil && want.Endless && !got.Lasso { // Following notices a loop later.
				followed, err = walk.Follow(t.Context(), search.Job, sys, random(), -1, 10*steps)
				require.NoError(t, err, name)
				got = followed.Long
			}
			require.Equal(t, want == nil, got.Violation == nil, name)
			switch {
			case want == nil && !run.Lasso:
				require.Equal(t, stopped, got.Stopped, name)
				require.True(t, run.Last().Equal(got.Last), name)
			case want != nil && !run.Lasso:
				violated++
				require.Equal(t, want, got.Violation, name)
				require.Equal(t, claim, got.Violated, name)
			}
		}
	}
	require.Greater(t, violated, 100)
}

func retake(t *testing.T, sys *kernel.System, run kernel.Run, name string) {
	t.Helper()
	at, err := sys.NewStepper(run.Steps[0].State)
	require.NoError(t, err)
	for i, taken := range run.Steps[1:] {
		want, err := sys.Forced(run.Steps[i].State, nil)
		require.NoError(t, err)
		got, err := at.Draw(math.MaxInt, func(n int) int { return n - 1 })
		require.NoError(t, err)
		require.ElementsMatch(t, want, got, name)
		require.Equal(t, sys.Exposed(run.Steps[i].State), at.Exposed(), name)
		fresh, err := sys.Apply(run.Steps[i].State, taken.Action, kernel.Scripted(taken.Coins))
		require.NoError(t, err, name)
		require.True(t, fresh.State.Equal(taken.State), name)
		step, err := sys.Advance(at.State, taken.Action, kernel.Scripted(taken.Coins))
		require.NoError(t, err)
		_, err = at.Keep(&step)
		require.NoError(t, err)
	}
}
