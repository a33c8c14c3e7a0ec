package impossible_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/impossible"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func impossibleOn(t *testing.T, selection topology.Selection, sizes ...int) (some, all bool) {
	t.Helper()
	result, err := impossible.ByViews(t.Context(), impossible.Options{Instances: selection, Sizes: sizes})
	require.NoError(t, err)
	return result.Sizes[0].Impossible.Sign() > 0, result.Impossible
}

func TestOneSymmetricNumberingIsEnough(t *testing.T) {
	_, all := impossibleOn(t, topology.Selection{Family: topology.Complete}, 2, 3, 4, 5, 6, 7, 8, 30)
	require.True(t, all)
	_, all = impossibleOn(t, topology.Selection{Family: topology.Grid}, 4, 6, 16, 36)
	require.True(t, all, "a half turn moves every node")
	some, _ := impossibleOn(t, topology.Selection{Family: topology.Complete, Ports: topology.FixedPorts}, 3)
	require.False(t, some)

	triangle := impossible.Options{Instances: topology.Selection{Family: topology.Complete}, Sizes: []int{3}}
	automata, err := impossible.Automata(t.Context(), triangle)
	require.NoError(t, err)
	require.True(t, automata.Impossible)
}

// The least cubic graph with no perfect matching is regular, and yet its centre can always be told from the rest.
func TestRegularGraphWithNoSymmetricNumbering(t *testing.T) {
	var edges []topology.Edge
	for first := 1; first < 16; first += 5 {
		edges = append(edges, topology.Edge{To: first})
		for _, ends := range [][2]int{{0, 1}, {0, 2}, {1, 3}, {1, 4}, {2, 3}, {2, 4}, {3, 4}} {
			edges = append(edges, topology.Edge{From: first + ends[0], To: first + ends[1]})
		}
	}
	net, err := topology.FromEdges(16, false, edges)
	require.NoError(t, err)
	some, _ := impossibleOn(t, topology.Selection{Networks: []*model.Network{net}})
	require.False(t, some)
}

func TestHardestNumberingAgreesWithTryingAll(t *testing.T) {
	symmetric := 0
	for _, c := range []struct {
		selection topology.Selection
		n         int
	}{
		{topology.Selection{Family: topology.Connected}, 4},
		{topology.Selection{Family: topology.Connected}, 6},
		{topology.Selection{Family: topology.Tree}, 8},
		{topology.Selection{Family: topology.StronglyConnected}, 3},
		{topology.Selection{Family: topology.Grid, Weights: topology.TiedWeights}, 4},
		{topology.Selection{Family: topology.Connected, UIDs: topology.Exactly(1, 2, 2, 1)}, 4},
	} {
		space, err := c.selection.Space(topology.Digraphs, model.KnowsNothing, c.n)
		require.NoError(t, err)
		for _, instance := range space.Range(0, math.MaxUint64) {
			one := topology.Selection{Networks: []*model.Network{instance.Network}, UIDs: c.selection.UIDs}
			if c.n == 6 && len(instance.Network.Links()) > 16 {
				break
			}
			_, got := impossibleOn(t, one)
			one.Ports = topology.AllPorts
			want, _ := impossibleOn(t, one)
			if require.Equal(t, want, got, "%v", instance.Network.Links()); want {
				symmetric++
			}
		}
	}
	require.Greater(t, symmetric, 20)
}
