package topology_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func instanceText(instance model.Instance) string {
	return fmt.Sprint(instance.Network.Links(), instance.UIDs, instance.Root)
}

// everyPlacement returns the instances of a space and their images, and fails if one comes twice.
func everyPlacement(t *testing.T, space *topology.Space) map[string]bool {
	t.Helper()
	seen := map[string]bool{}
	for _, instance := range space.Range(0, math.MaxUint64) {
		seen[instanceText(instance)] = true
	}
	for index, image := range space.Images().Range(0, math.MaxUint64) {
		require.False(t, seen[instanceText(image)], "image %d repeats", index)
		if seen[instanceText(image)] = true; index%7 == 0 {
			require.Equal(t, instanceText(image), instanceText(space.Images().At(index)))
		}
	}
	require.Equal(t, int64(len(seen)), space.Count().Int64()+space.Images().Count().Int64())
	return seen
}

func TestImagesCompleteThePlacements(t *testing.T) {
	// Each count is the networks, one of each isomorphism class, times n!, times whatever else varies.
	for _, c := range []struct {
		selection topology.Selection
		n, want   int
	}{
		{topology.Selection{Family: topology.Ring}, 5, 120},
		{topology.Selection{Family: topology.Line}, 5, 120},
		{topology.Selection{Family: topology.Star, Root: topology.AllRoots}, 4, 24 * 4},
		{topology.Selection{Family: topology.Complete, UIDs: topology.Spare(2)}, 4, 6 * 5 * 4 * 3},
		{topology.Selection{Family: topology.Grid}, 6, 720},
		{topology.Selection{Family: topology.Connected}, 5, 21 * 120},
		{topology.Selection{Family: topology.StronglyConnected}, 4, 83 * 24},
		{topology.Selection{Family: topology.Complete, Weights: topology.TiedWeights, Ports: topology.AllPorts}, 3, 13 * 8 * 6},
		{topology.Selection{Family: topology.Biring, Weights: topology.AllWeights, Ports: topology.AllPorts}, 2, 2 * 4 * 2},
		{topology.Selection{Family: topology.Complete, UIDs: topology.Descending()}, 4, 1},
	} {
		space, err := c.selection.Space(topology.Digraphs, model.KnowsUID, c.n)
		require.NoError(t, err)
		require.Len(t, everyPlacement(t, space), c.want, "%+v", c.selection)
	}
}

// Shards rely on this: each covers the images of its own instances.
func TestImagesFollowTheirOriginals(t *testing.T) {
	byUID := func(instance model.Instance) (edges []string) {
		for _, l := range instance.Network.Links() {
			edges = append(edges, fmt.Sprint(instance.UIDs[l.From], instance.UIDs[l.To], l.Weight, instance.UIDs[instance.Root]))
		}
		slices.Sort(edges)
		return edges
	}
	for n, weights := range map[int]topology.Weights{3: topology.TiedWeights, 5: topology.UnitWeights} {
		space, err := topology.Selection{Weights: weights, Root: topology.RootAt(2)}.Space(topology.Graphs, model.KnowsUID, n)
		require.NoError(t, err)
		images := space.Images()
		for index, original := range space.Range(0, math.MaxUint64) {
			lo, hi := images.Before(index).Uint64(), images.Before(index+1).Uint64()
			listed, ok := space.Automorphisms(original.Network, 120)
			require.True(t, ok)
			require.Len(t, listed, int(hi-lo))
			for _, image := range images.Range(lo, hi) {
				require.Equal(t, byUID(original), byUID(image))
			}
		}
	}
}

func TestImagesOfLargeNetworks(t *testing.T) {
	const n = 70
	for _, family := range []topology.Family{topology.Line, topology.Star, topology.Complete, topology.Biring} {
		space, err := topology.Selection{Family: family}.Space(topology.Digraphs, model.KnowsUID, n)
		require.NoError(t, err)
		require.Equal(t, new(big.Int).MulRange(1, n), new(big.Int).Add(space.Count(), space.Images().Count()))
		original, image := space.At(0), space.Images().At(0)
		require.NotEqual(t, original.UIDs, image.UIDs)
		for _, link := range image.Network.Links() { // The original's UIDs are its positions plus 1.
			require.Equal(t, 1, original.Network.Hops(int(image.UIDs[link.From]) - 1)[image.UIDs[link.To]-1])
		}
	}
}

func TestOpenAspects(t *testing.T) {
	weighted, err := topology.FromEdges(2, false, []topology.Edge{{From: 0, To: 1, Weight: 2 * model.Unit}})
	require.NoError(t, err)
	open := func(s topology.Selection) topology.Aspects { return s.Open(topology.Graphs, model.KnowsUID) }
	require.Equal(t, topology.AnyPorts|topology.AnyUIDs|topology.AnyRoot, open(topology.Selection{Networks: []*model.Network{weighted}}))
	require.Equal(t, topology.AnyWeights,
		open(topology.Selection{Ports: topology.FixedPorts, UIDs: topology.AllOrders(), Root: topology.LeastRoot}))
}

func TestDrawnInstancesAreThoseOfTheWiderSpace(t *testing.T) {
	for aspects, want := range map[topology.Aspects]int{
		// There is a line of 3, in 3 labellings, and a triangle.
		topology.AnyPorts: (2 + 8) * 6, topology.AnyWeights: (3 + 13) * 6, topology.AnyUIDs: 2 * 60,
		topology.AnyRoot | topology.AnyPositions: (3 + 1) * 3 * 6,
	} {
		space, err := topology.Selection{}.Space(topology.Graphs, model.KnowsUID, 3)
		require.NoError(t, err)
		wider, err := space.Vary(aspects)
		require.NoError(t, err)
		all, drawn, random := everyPlacement(t, wider), map[string]bool{}, rand.New(rand.NewPCG(1, 2))
		require.Len(t, all, want)
		for range 40 * want {
			drawn[instanceText(space.Draw(random, aspects))] = true
		}
		require.Equal(t, all, drawn, "%s", aspects)
	}
}
