package sample_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func TestUIDsHaveEveryShape(t *testing.T) {
	seen := map[string]bool{}
	for seed := range 300 {
		uids := sample.UIDs(8).Example(seed)
		sorted := slices.Compact(slices.Sorted(slices.Values(uids)))
		require.Len(t, sorted, 8)
		seen[fmt.Sprint(uids)], seen[fmt.Sprint("sparse ", sorted[7] > 8)] = true, true
	}
	for _, shape := range []string{"[1 2 3 4 5 6 7 8]", "[8 7 6 5 4 3 2 1]", "[1 5 3 7 2 6 4 8]", "sparse true"} {
		assert.True(t, seen[shape], shape)
	}
	assert.Greater(t, len(seen), 150)
}

func TestNetworksBelongToTheirFamily(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 30).Draw(t, "n")
		tree := sample.Networks(topology.Tree, n).Draw(t, "tree")
		require.NoError(t, topology.Graphs.Admits(tree))
		require.Len(t, tree.Links(), 2*(n-1))
		graph := sample.Weighted(sample.Networks(topology.Connected, n).Draw(t, "graph")).Draw(t, "weighted")
		require.NoError(t, topology.Graphs.Admits(graph))
		digraph := sample.Networks(topology.StronglyConnected, n).Draw(t, "digraph")
		require.NoError(t, topology.Digraphs.Admits(digraph))
		require.True(t, digraph.Directed())
	})
}

func TestEverySmallNetworkIsGenerated(t *testing.T) {
	degrees := map[string]bool{}
	for seed := range 400 {
		net := sample.Networks(topology.Connected, 4).Example(seed)
		degrees[fmt.Sprint(slices.Sorted(slices.Values([]int{len(net.Out(0)), len(net.Out(1)), len(net.Out(2)), len(net.Out(3))})))] = true
	}
	assert.Len(t, degrees, 6, "there are 6 connected graphs of 4 nodes, and their degrees tell them apart")
}

// The claim sees every instance that is drawn, climbed to or tried in shrinking, and fails on the large ones.
func TestInstancesStayInScope(t *testing.T) {
	given, err := topology.FromEdges(9, false, []topology.Edge{
		{From: 0, To: 1, Weight: 7 * model.Unit}, {From: 1, To: 2}, {From: 2, To: 3}, {From: 3, To: 4},
		{From: 4, To: 5}, {From: 5, To: 6}, {From: 6, To: 7}, {From: 7, To: 8},
	})
	require.NoError(t, err)
	heaviest := func(in model.Instance) (most model.Distance) {
		for _, link := range in.Network.Links() {
			most = max(most, link.Weight)
		}
		return most / model.Unit
	}
	for name, c := range map[string]struct {
		chosen topology.Selection
		fits   func(in model.Instance) bool
	}{
		"least root": {
			topology.Selection{Root: topology.LeastRoot},
			func(in model.Instance) bool { return in.UIDs[in.Root] == slices.Min(in.UIDs) },
		},
		"named root": {
			topology.Selection{Root: "2", UIDs: topology.Spare(3)},
			func(in model.Instance) bool {
				return in.UIDs[in.Root] == 2 && int(slices.Max(in.UIDs)) <= len(in.UIDs)+3
			},
		},
		"descending": {topology.Selection{UIDs: topology.Descending()}, func(in model.Instance) bool { return int(in.UIDs[0]) == len(in.UIDs) }},
		"unit trees": {
			topology.Selection{Family: topology.Tree, Weights: topology.UnitWeights, Ports: topology.AllPorts},
			func(in model.Instance) bool { return len(in.Network.Links()) == 2*len(in.UIDs)-2 && heaviest(in) == 1 },
		},
		"ranked weights": {
			topology.Selection{Family: topology.Biring, Weights: topology.AllWeights, Ports: topology.AllPorts},
			func(in model.Instance) bool { return int(heaviest(in)) == len(in.UIDs) },
		},
		"given": {
			topology.Selection{Networks: []*model.Network{given}, Ports: topology.FixedPorts, Weights: topology.FileWeights},
			func(in model.Instance) bool { return slices.Equal(in.Network.Links(), given.Links()) },
		},
	} {
		s := forbidding(topology.Graphs, func(in model.Instance) bool {
			assert.True(t, c.fits(in), "%s: %v %v", name, in.UIDs, in.Network.Links())
			return len(in.UIDs) > 10 && in.UIDs[1] > in.UIDs[2]
		})
		scope := spec.Scope{MinSize: 9, MaxSize: 16, Instances: c.chosen}
		run(t, s, sample.Options{Scope: scope, Runs: 30})
		instances, err := sample.Instances(s, scope)
		require.NoError(t, err)
		for seed := range 20 {
			assert.True(t, c.fits(instances.Example(seed)), name)
		}
	}
}

func TestExecutionsReplay(t *testing.T) {
	setting := model.Setting{
		Channels: model.Unordered, Initiators: model.AnySubset, Faults: model.Faults{Loss: 1, Dup: 2, Crash: 1, Restart: 1, Partition: 1},
	}
	executions, err := sample.Executions[greetings](greeterSpec, spec.Scope{MinSize: 1, MaxSize: 6, Setting: setting})
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		execution := executions.Draw(t, "execution")
		require.Len(t, execution.States, execution.Trace.Len()+1)
		require.Len(t, execution.Last, len(execution.Instance.UIDs))
		replayed, err := counterexamples.Replay(greeterSpec, execution.Trace)
		require.NoError(t, err)
		require.True(t, replayed.Reproduced, replayed.Explanation)
	})
	_, err = sample.Executions[string](greeterSpec, spec.Scope{})
	require.ErrorContains(t, err, "not string")
}
