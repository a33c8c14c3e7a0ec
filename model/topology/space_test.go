package topology_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// essence describes an instance with distinct UIDs without mentioning positions, so that two instances have the same
// essence exactly when they are isomorphic.
func essence(instance model.Instance, withPorts bool) string {
	var links []string
	for _, link := range instance.Network.Links() {
		if !withPorts {
			link.FromPort, link.ToPort = 0, 0
		}
		link.From, link.To = int(instance.UIDs[link.From]), int(instance.UIDs[link.To])
		links = append(links, fmt.Sprint(link))
	}
	slices.Sort(links)
	return fmt.Sprint(links, instance.UIDs[instance.Root])
}

// Distinct instances in the number that theory gives can only be all of them.
func TestWiderScopesCoverEveryCaseOnce(t *testing.T) {
	for name, c := range map[string]struct {
		selection topology.Selection
		n, want   int
	}{
		"graphs":   {topology.Selection{}, 5, 728},
		"digraphs": {topology.Selection{Family: topology.StronglyConnected}, 4, 1606},
		"trees":    {topology.Selection{Family: topology.Tree}, 6, 1296},
		"roots":    {topology.Selection{Root: topology.AllRoots}, 4, 4 * 38},
		"spare":    {topology.Selection{UIDs: topology.UpTo(6)}, 4, 15 * 38},
		"root at":  {topology.Selection{UIDs: topology.UpTo(6), Root: topology.RootAt(5)}, 4, 10 * 38},
		"weights":  {topology.Selection{Weights: topology.AllWeights}, 4, 16*6 + 15*24 + 6*120 + 720},
		"ties":     {topology.Selection{Family: topology.Grid, Weights: topology.TiedWeights}, 4, 3 * 75},
		"ports":    {topology.Selection{Ports: topology.AllPorts}, 4, 4*6 + 12*4 + 12*24 + 3*16 + 6*144 + 1296},
		// Two directed cycles, three paths, six cycles with one chord, six with two, and the complete digraph.
		"arc ports": {topology.Selection{Family: topology.StronglyConnected, Ports: topology.AllPorts}, 3,
			2 + 3*4 + 6*4 + 6*16 + 64},
		"ring ports": {topology.Selection{Family: topology.Ring, Ports: topology.AllPorts, Weights: topology.AllWeights},
			4, 6 * 24},
		"everything": {topology.Selection{
			UIDs: topology.Spare(1), Ports: topology.AllPorts, Weights: topology.TiedWeights, Root: topology.AllRoots,
		}, 3, 4 * 3 * (3*2*3 + 8*13)},
	} {
		all, seen := space(t, c.selection, c.n), map[string]bool{}
		for _, instance := range all.Range(0, math.MaxUint64) {
			require.NoError(t, topology.Digraphs.Admits(instance.Network))
			seen[essence(instance, c.selection.Ports == topology.AllPorts)] = true
		}
		require.Len(t, seen, c.want, name)
		require.EqualValues(t, c.want, all.Count().Int64(), name)
	}
}

func drawNetwork(t *rapid.T) *model.Network {
	n, directed := rapid.IntRange(2, 5).Draw(t, "n"), rapid.Bool().Draw(t, "directed")
	var edges []topology.Edge
	for from := range n {
		for to := range n {
			if from == to || !directed && from > to {
				continue
			}
			weight := rapid.SampledFrom([]model.Distance{0, 0, model.Unit, model.Unit, 2 * model.Unit}).Draw(t, "weight")
			if weight > 0 || to == from+1 || directed && to == (from+1)%n {
				edges = append(edges, topology.Edge{From: from, To: to, Weight: weight})
			}
		}
	}
	net, err := topology.FromEdges(n, directed, edges)
	require.NoError(t, err)
	return net
}

func TestPlacementsAreTheLeastOfEachClassInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		net := drawNetwork(t)
		orders := combin.Permutations(net.Size(), net.Size())
		slices.SortFunc(orders, slices.Compare)
		var want, got [][]model.UID
		seen := map[string]bool{}
		for _, order := range orders {
			instance := model.Instance{Network: net, Root: slices.Index(order, 0)}
			for _, rank := range order {
				instance.UIDs = append(instance.UIDs, model.UID(rank+1))
			}
			if key := essence(instance, false); !seen[key] {
				seen[key], want = true, append(want, instance.UIDs)
			}
		}
		all, err := topology.Selection{Networks: []*model.Network{net}}.
			Space(topology.Digraphs, model.KnowsUID, net.Size())
		require.NoError(t, err)
		for index, instance := range all.Range(0, math.MaxUint64) {
			got = append(got, slices.Clone(instance.UIDs))
			require.Equal(t, instance.UIDs, all.At(index).UIDs)
		}
		require.Equal(t, want, got)
	})
}

func TestSeekingAgreesWithStepping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		selection := topology.Selection{
			Family: rapid.SampledFrom(topology.Families()[:9]).Draw(t, "family"),
			UIDs:   rapid.SampledFrom([]topology.UIDs{{}, topology.Spare(2), topology.Random()}).Draw(t, "uids"),
			Ports:  rapid.SampledFrom([]topology.Ports{"", topology.AllPorts}).Draw(t, "ports"),
			Weights: rapid.SampledFrom([]topology.Weights{"", topology.AllWeights, topology.TiedWeights}).
				Draw(t, "weights"),
			Root: rapid.SampledFrom([]topology.Root{"", topology.AllRoots, topology.RootAt(1)}).Draw(t, "root"),
		}
		n := rapid.IntRange(1, 4).Draw(t, "n")
		all, err := selection.Space(topology.Digraphs, model.KnowsUID, n)
		require.NoError(t, err)
		same := func(a, b model.Instance) {
			require.Equal(t, a.Network.Layout(), b.Network.Layout())
			require.Equal(t, a.UIDs, b.UIDs)
			require.Equal(t, a.Root, b.Root)
		}
		first, err := selection.One(topology.Digraphs, model.KnowsUID, n)
		require.NoError(t, err)
		same(all.At(0), first)

		count := all.Count().Uint64()
		lo := rapid.Uint64Range(0, count).Draw(t, "lo")
		next := lo
		for index, instance := range all.Range(lo, lo+20) {
			require.Equal(t, next, index)
			same(all.At(index), instance)
			next++
		}
		require.Equal(t, min(lo+20, count), next)
		require.Panics(t, func() { all.At(count) })
	})
}

func TestBlocksTileTheSpace(t *testing.T) {
	for _, selection := range []topology.Selection{
		{Family: topology.Ring, UIDs: topology.Spare(1)},
		{Family: topology.Connected, Root: topology.AllRoots},
		{Family: topology.Star, UIDs: topology.Descending()},
	} {
		all, next, permuting := space(t, selection, 5), uint64(0), 0
		for block := range all.Blocks() {
			require.Equal(t, next, block.Lo)
			require.Equal(t, block, all.BlockAt(block.Hi-1))
			require.Equal(t, all.At(block.Lo).UIDs, block.UIDs)
			if next = block.Hi; !block.Permutes {
				continue
			}
			permuting++
			require.EqualValues(t, combin.NumPermutations(5-block.Fixed, 5-block.Fixed), block.Hi-block.Lo)
			for _, instance := range all.Range(block.Lo, block.Hi) {
				require.Same(t, block.Network, instance.Network)
				require.Equal(t, block.UIDs[:block.Fixed], instance.UIDs[:block.Fixed])
			}
		}
		require.Equal(t, all.Count().Uint64(), next)
		require.Positive(t, permuting)
	}
}

func TestRenumberingKeepsTheWayClockwise(t *testing.T) {
	for n := 1; n <= 3; n++ {
		ways := map[string]bool{}
		birings := space(t, topology.Selection{Family: topology.Biring, Ports: topology.AllPorts}, n)
		for _, instance := range birings.Range(0, 99) {
			require.NoError(t, topology.Birings.Admits(instance.Network))
			ways[fmt.Sprint(instance.Network.Layout().Clockwise)] = true
		}
		require.Len(t, ways, 1<<n)
	}
}

func TestAnAnonymousAlgorithmGetsOnePlacementButEveryRoot(t *testing.T) {
	for knows, want := range map[model.Knowledge]int64{
		model.KnowsSize: 6, model.KnowsRoot: 6 * 4, model.KnowsNeighbourUIDs: 38, model.KnowsUID | model.KnowsRoot: 38,
	} {
		all, err := topology.Selection{}.Space(topology.Graphs, knows, 4)
		require.NoError(t, err)
		require.Equal(t, want, all.Count().Int64(), knows)
	}
}
