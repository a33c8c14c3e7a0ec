package impossible_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/impossible"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func byViews(t *testing.T, selection topology.Selection, n int) impossible.ViewsSize {
	t.Helper()
	result, err := impossible.ByViews(t.Context(), impossible.Options{Instances: selection, Sizes: []int{n}})
	require.NoError(t, err)
	require.Equal(t, result.Sizes[0].FirstPossible == nil, result.Impossible)
	return result.Sizes[0]
}

func TestNumberingsThatPreventElection(t *testing.T) {
	for _, c := range []struct {
		family            topology.Family
		n                 int
		impossible, cases int64
	}{
		{topology.Line, 1, 0, 1},
		{topology.Line, 2, 1, 1},
		{topology.Line, 3, 0, 2},
		{topology.Line, 4, 2, 4},
		{topology.Complete, 3, 2, 8},
		{topology.Biring, 3, 2, 8},
		{topology.Biring, 4, 8, 16},
		{topology.Grid, 4, 8, 16},
		{topology.Connected, 3, 2, 10},
		{topology.Ring, 7, 1, 1},
	} {
		size := byViews(t, topology.Selection{Family: c.family, Ports: topology.AllPorts}, c.n)
		require.Equal(t, [2]int64{c.impossible, c.cases},
			[2]int64{size.Impossible.Int64(), size.Cases.Int64()}, "%+v", c)
	}
}

func TestInputsSplitTheClasses(t *testing.T) {
	periodic := byViews(t, topology.Selection{Family: topology.Ring, UIDs: topology.Exactly(1, 2, 1, 2)}, 4)
	require.Equal(t, [][]int{{0, 2}, {1, 3}}, periodic.FirstImpossible.Classes)
	uneven := byViews(t, topology.Selection{Family: topology.Ring, UIDs: topology.Exactly(1, 1, 2, 2)}, 4)
	require.Len(t, uneven.FirstPossible.Classes, 4)

	heavy, err := topology.FromEdges(2, true,
		[]topology.Edge{{From: 0, To: 1, Weight: 2 * model.Unit}, {From: 1, To: 0}})
	require.NoError(t, err)
	selection := topology.Selection{Networks: []*model.Network{heavy}}
	require.Nil(t, byViews(t, selection, 2).FirstImpossible)
	selection.Weights = topology.UnitWeights
	require.Nil(t, byViews(t, selection, 2).FirstPossible)
}

func TestDegreesAloneCanSettleEveryNumbering(t *testing.T) {
	star := byViews(t, topology.Selection{Family: topology.Star, Ports: topology.AllPorts}, 30)
	require.Equal(t, new(big.Int).MulRange(1, 29), star.Possible)

	_, err := impossible.ByViews(t.Context(), impossible.Options{
		Instances: topology.Selection{Family: topology.Complete, Ports: topology.AllPorts}, Sizes: []int{6},
	})
	require.ErrorIs(t, err, impossible.ErrTooLarge)
}

// The two methods share no code, so each checks the other.
func TestNoAutomatonSucceedsWhereViewsForbidIt(t *testing.T) {
	forbidden, elected := 0, 0
	for family, n := range map[topology.Family]int{topology.Biring: 4, topology.Tree: 4, topology.StronglyConnected: 3} {
		space, err := topology.Selection{Family: family, Ports: topology.AllPorts}.Space(topology.Digraphs, 0, n)
		require.NoError(t, err)
		for _, instance := range space.Range(0, math.MaxUint64) {
			one := topology.Selection{Networks: []*model.Network{instance.Network}}
			succeeds := !automata(t, impossible.Options{Instances: one}).Impossible
			if byViews(t, one, n).FirstPossible == nil {
				require.False(t, succeeds)
				forbidden++
			} else if succeeds {
				elected++
			}
		}
	}
	require.Positive(t, forbidden)
	require.Positive(t, elected)
}
