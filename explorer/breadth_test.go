package explorer_test

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/bfs"
	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/ghs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// narrow pins everything that a check would vary.
var narrow = topology.Selection{
	UIDs: topology.AllOrders(), Ports: topology.FixedPorts, Weights: topology.UnitWeights, Root: topology.LeastRoot,
}

func selecting(instances topology.Selection, least, most int) explorer.Options {
	return explorer.Options{Scope: spec.Scope{MinSize: least, MaxSize: most, Instances: instances}}
}

func requireRefuted(t *testing.T, algorithm spec.Spec, options explorer.Options, n int) {
	t.Helper()
	result := check(t, algorithm, options)
	require.Equal(t, explorer.Violated, result.Verdict, result.Scope)
	assert.Equal(t, n, result.Counterexample.N)
	replayed, err := counterexamples.Replay(algorithm, result.Counterexample.Trace)
	require.NoError(t, err)
	assert.True(t, replayed.Reproduced, replayed.Explanation)
}

func TestPlacementsThatCanBeToldApartAreAllRun(t *testing.T) {
	async := spec.Async("last-port", lastPort{}, topology.Cliques, properties.UniqueLeader(voter.status)).Offer(
		properties.EventuallyAlways("settles", properties.OneLeader(voter.status)))
	live := async.Default(spec.Scope{Properties: []string{"settles"}})
	firstAddress := silent{model.KnowsUID | model.KnowsIDs, func(n model.Node) bool { return n.ID() == 1 }}
	uidOne := silent{model.KnowsUID, func(n model.Node) bool { return n.UID() == 1 }}
	atZero := leadersAre(func(_ model.Instance, position int) bool { return position == 0 })
	for name, c := range map[string]struct {
		algorithm spec.Spec
		n         int
	}{
		"ports in a sweep":       {exchange{keepLast}.spec(), 3},
		"ports under faults":     {exchange{keepLast}.spec().Default(spec.Scope{Properties: []string{"unique-leader"}, Setting: crash}), 3},
		"ports in a search":      {async, 3},
		"ports under liveness":   {live, 3},
		"addresses on a ring":    {spec.Sync("first", firstAddress, topology.Rings, properties.MinUIDElected(leaderIf)), 2},
		"addresses in a machine": {spec.Machine("first", silentMachine{firstAddress}, properties.MinUIDElected(leaderIf)), 2},
		"positions on a ring":    {spec.Sync("one", uidOne, topology.Rings, atZero), 2},
		"positions in a machine": {spec.Machine("one", silentMachine{uidOne}, atZero), 2},
	} {
		t.Run(name, func(t *testing.T) {
			ascending := topology.Selection{UIDs: topology.Ascending()}.Or(narrow)
			require.Equal(t, explorer.Holds, check(t, c.algorithm, selecting(ascending, 1, 4)).Verdict)
			requireRefuted(t, c.algorithm, selecting(narrow, 1, 4), c.n)
		})
	}
}

var crash = model.Setting{Faults: model.Faults{Crash: 1}}

func TestPlacementsThatAreShownAlikeAreCountedButNotRun(t *testing.T) {
	const n = 20
	starts := 0
	counting := silent{model.KnowsUID, func(n model.Node) bool { starts++; return n.UID() == 1 }}
	options := selecting(narrow, n, n)
	options.Workers = 1
	result := check(t, spec.Machine("one", silentMachine{counting}, properties.UniqueLeader(leaderIf)), options)
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.Equal(t, big.NewInt(1), result.Sizes[0].Instances)
	assert.Equal(t, new(big.Int).MulRange(1, n), result.Sizes[0].Placements)
	assert.Less(t, starts, 100*n)

	ring := check(t, lcr.Spec, sized(5, 5)).Sizes[0]
	assert.Equal(t, []int64{24, 120, 274}, []int64{ring.Instances.Int64(), ring.Placements.Int64(), ring.Messages.Total.Int64()})
	result = check(t, exchange{keepLargest}.spec(), sized(7, 7))
	assert.Equal(t, big.NewInt(5040), result.Sizes[0].Placements)
	assert.Contains(t, result.Scope, "also in full: every port numbering at n = 7")
}

func TestPlacementsTooManyToRunAreSampledAndTheScopeSaysSo(t *testing.T) {
	result := check(t, exchange{keepLargest}.spec(), sized(20, 20))
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.Equal(t, big.NewInt(1), result.Sizes[0].Placements)
	assert.Contains(t, result.Scope, "only one placement of each class under the network's symmetries, and samples of the others, at n = 20")
	requireRefuted(t, exchange{keepLast}.spec(), selecting(topology.Selection{Ports: topology.FixedPorts}, 20, 20), 20)

	_, err := explorer.Check(t.Context(), exchange{keepLargest}.spec(), selecting(narrow, 20, 20))
	assert.ErrorIs(t, err, topology.ErrTooLarge, "every order was asked for by name")
}

func TestTheDefaultGrantsNothingThatIsNotKnown(t *testing.T) {
	largest := silent{model.KnowsUID | model.KnowsSize, func(n model.Node) bool { return int(n.UID()) == n.Size() }}
	root := silent{model.KnowsUID | model.KnowsRoot, model.Node.IsRoot}
	lastAddress := silent{model.KnowsIDs | model.KnowsSize, func(n model.Node) bool { return int(n.ID()) == n.Size() }}
	everyone := silent{model.KnowsNothing, func(model.Node) bool { return true }}
	light := leadersAre(func(in model.Instance, _ int) bool {
		return !slices.ContainsFunc(in.Network.Links(), func(l model.Link) bool { return l.Weight > model.Unit })
	})
	endOfLine := silent{model.KnowsIDs, func(n model.Node) bool { return n.ID() > 1 || n.InPorts() < 2 }}
	allLead := properties.Invariant("all-lead", properties.Every(func(leads bool) bool { return leads }))
	elected := properties.LeaderElected(leaderIf)
	for name, c := range map[string]struct {
		algorithm spec.Spec
		pin       topology.Selection
		n         int
	}{
		"ports": {
			spec.Sync("port-0", portZero{}, topology.Birings, properties.LeaderElected(voter.status)),
			topology.Selection{Ports: topology.FixedPorts}, 2,
		},
		"gaps":              {spec.Sync("n", largest, topology.Rings, elected), topology.Selection{UIDs: topology.AllOrders()}, 1},
		"gaps in a machine": {spec.Machine("n", silentMachine{largest}, elected), topology.Selection{UIDs: topology.AllOrders()}, 1},
		"root": {
			spec.Sync("root", root, topology.Rings, properties.MinUIDElected(leaderIf)), topology.Selection{Root: topology.LeastRoot}, 2,
		},
		"weights that a property reads": {spec.Sync("all", everyone, topology.Cliques, light), topology.Selection{Weights: "unit"}, 3},
		"UIDs that a property reads": {
			spec.Sync("last", lastAddress, topology.Cliques, properties.MaxUIDElected(leaderIf)),
			topology.Selection{UIDs: topology.Ascending()}, 2,
		},
		"addresses on isomorphic graphs": {
			spec.Sync("end", endOfLine, topology.Graphs, allLead).Default(spec.Scope{Instances: topology.Selection{Family: topology.Tree}}),
			topology.Selection{Family: topology.Line}, 3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			pinned := check(t, c.algorithm, selecting(c.pin, 1, 4))
			require.Equal(t, explorer.Holds, pinned.Verdict, pinned.Scope)
			requireRefuted(t, c.algorithm, sized(1, 4), c.n)
			requireRefuted(t, c.algorithm, sized(7, 7), 7)
			sampled, err := sample.Run(t.Context(), c.algorithm, sample.Options{Scope: spec.Sizes(8, 12), Runs: 50})
			require.NoError(t, err)
			assert.Equal(t, explorer.Violated, sampled.Verdict, sampled.Scope)
		})
	}
}

func TestWhatNobodyReadsIsNotVaried(t *testing.T) {
	// Its property takes the instance, but looks only at the UIDs.
	result := check(t, floodmaxasync.Spec, selecting(topology.Selection{UIDs: topology.Ascending()}, 3, 3))
	assert.Regexp(t, "; also in full: every port numbering at n = 3$", result.Scope)
}

func TestTotalsCountTheSelectedInstancesAndExtremesAllThatRan(t *testing.T) {
	selected, wide := check(t, ghs.Spec, selecting(narrow, 4, 4)), check(t, ghs.Spec, sized(4, 4))
	assert.NotContains(t, selected.Scope, ";")
	assert.Contains(t, wide.Scope, "only sampled: every port numbering × every order of weights with ties")
	was, is := selected.Sizes[0], wide.Sizes[0]
	assert.Equal(t, fmt.Sprint(38, 6*24, was.Messages.Total), fmt.Sprint(is.Instances, is.Placements, is.Messages.Total))
	assert.Equal(t, []uint64{35, 47}, []uint64{was.Messages.Max, is.Messages.Max})
}

func TestShardsAndWorkersDoNotChangeWhatIsVaried(t *testing.T) {
	for _, algorithm := range []spec.Spec{bfs.Spec, bfs.Spec.Variant("root-defers"), ghs.Spec.Variant("ignores-ties")} {
		options := sized(2, 3)
		whole := check(t, algorithm, options)
		options.Workers = 3
		merged, err := explorer.Merge(shards(t, algorithm, options, 3)...)
		require.NoError(t, err)
		assert.JSONEq(t, asJSON(t, whole), asJSON(t, merged))
	}
}

func TestACheckResumesAmongTheImages(t *testing.T) {
	options := selecting(narrow, 4, 4)
	options.Checkpoint, options.Workers = t.TempDir(), 1
	var interrupt func()
	// Only on an image does the node with UID 1 have another address.
	first := silent{model.KnowsUID | model.KnowsIDs, func(n model.Node) bool {
		if n.UID() == 1 && n.ID() == 3 && interrupt != nil {
			interrupt()
		}
		return n.ID() == 1
	}}
	algorithm := spec.Machine("first", silentMachine{first}, properties.UniqueLeader(leaderIf))
	ctx, cancel := context.WithCancel(t.Context())
	interrupt = cancel
	stopped, err := explorer.Check(ctx, algorithm, options)
	require.NoError(t, err)
	require.Equal(t, explorer.Inconclusive, stopped.Verdict)
	assert.Less(t, stopped.Sizes[0].Placements.Int64(), int64(24))

	resumed := check(t, algorithm, options)
	resumed.Resumed = 0
	assert.JSONEq(t, asJSON(t, check(t, algorithm, selecting(narrow, 4, 4))), asJSON(t, resumed))
	assert.Equal(t, big.NewInt(24), resumed.Sizes[0].Placements)
}
