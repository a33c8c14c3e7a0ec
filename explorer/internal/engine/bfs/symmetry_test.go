package bfs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/raftelection"
	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

func TestDifferentialSkippingByRankLosesNoClass(t *testing.T) {
	always := func(uint64) []properties.Property {
		return []properties.Property{properties.Invariant("always", properties.Every(func(mood) bool { return true }))}
	}
	compared := 0
	eachIgnoring(t, 24, always, func(t *testing.T, request job.Search, _ job.Outcome) {
		if request.Plan.Name != "moody" {
			return
		}
		want, err := oracle.Expect(t.Context(), request, 0)
		require.NoError(t, err)
		bfs.SkipNoSteps(t)
		dropping := reduced(t, request, 1)
		for _, workers := range []int{1, 3} {
			t.Run(fmt.Sprint(workers), func(t *testing.T) {
				bfs.TreatLevelsAsLarge(t)
				request.Workers, request.Symmetry, request.PartialOrder, request.Stale = workers, true, false, false
				got, err := unshortened.Run(t.Context(), request)
				require.NoError(t, err)
				require.EqualValues(t, want.Graph.Orbits(), got.States)
				require.Equal(t, dropping, reduced(t, request, 1))
			})
		}
		compared++
	})
	assert.GreaterOrEqual(t, compared, 8)
}

func TestASymmetricSearchResumesAfterItsStatesHaveWidened(t *testing.T) {
	request := requestFor(t, raftelection.Spec, spec.Sizes(5, 5))
	want, stopped := reduced(t, request, 1), &shelf{}
	request.Snapshots, request.MaxStates = stopped, want.States/2
	reduced(t, request, 1)
	require.NotEmpty(t, stopped.saved)
	request.Snapshots, request.MaxStates = &shelf{resume: stopped.saved[len(stopped.saved)-1]}, 0
	assert.Equal(t, want, reduced(t, request, 1))
}
