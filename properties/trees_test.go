package properties_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// verdictOn judges a property's condition on the given node states, and returns its complaint or "".
func verdictOn[S comparable](p properties.Property, instance model.Instance, nodes []S, crashed ...int) string {
	c := p.Claim().Condition
	scene := &judge.Scene{Instance: &instance, Health: make([]kernel.Health, len(nodes))}
	for _, state := range nodes {
		scene.Views = append(scene.Views, c.View(state))
	}
	for _, position := range crashed {
		scene.Health[position] = kernel.Crashed
	}
	if err := c.Check(scene); err != nil {
		return err.Error()
	}
	return ""
}

// weighted builds an instance with ascending UIDs from edges given as two UIDs and a weight.
func weighted(t *testing.T, n int, directed bool, edges ...[3]int) model.Instance {
	t.Helper()
	var list []topology.Edge
	for _, e := range edges {
		list = append(list, topology.Edge{From: e[0] - 1, To: e[1] - 1, Weight: model.Distance(e[2]) * model.Unit})
	}
	network, err := topology.FromEdges(n, directed, list)
	require.NoError(t, err)
	uids := make([]model.UID, n)
	for position := range uids {
		uids[position] = model.UID(position + 1)
	}
	return model.Instance{Network: network, UIDs: uids}
}

// kite is a triangle 1-2-3 whose edge 1-3 is heavy, with a tail from 3 through 4 to n.
func kite(t *testing.T, n int) model.Instance {
	edges := [][3]int{{1, 2, 1}, {2, 3, 2}, {1, 3, 4}}
	for uid := 4; uid <= n; uid++ {
		edges = append(edges, [3]int{uid - 1, uid, 1})
	}
	return weighted(t, n, false, edges...)
}

func parentUID(uid model.UID) (model.UID, bool) { return uid, uid != 0 }

func parentPort(port model.Port) (model.Port, bool) { return port, port >= 0 }

func itself[V any](value V) V { return value }

func TestSpanningTreeNamesEachDefect(t *testing.T) {
	for want, parents := range map[string][]model.UID{
		"":                      {0, 3, 1, 3},
		"the root has a parent": {2, 1, 1, 3},
		"a node other than the root has no parent": {0, 1, 1, 0},
		"a node's parent has no link to it":        {0, 1, 1, 1},
		"the parents form a cycle":                 {0, 3, 4, 3},
	} {
		for _, p := range []properties.Property{properties.SpanningTree(parentUID), properties.ShortestPaths(parentUID)} {
			if want != "" || p.Claim().Name == "spanning-tree" {
				assert.Equal(t, want, verdictOn(p, kite(t, 4), parents))
			}
		}
	}
}

func TestSpanningTreeBlamesOnlyTheCycle(t *testing.T) {
	instance, c := kite(t, 4), properties.SpanningTree(parentUID).Claim().Condition
	scene := &judge.Scene{Instance: &instance}
	for _, parent := range []model.UID{0, 3, 4, 3} {
		scene.Views = append(scene.Views, c.View(parent))
	}
	var blame *judge.Blame
	require.ErrorAs(t, c.Check(scene), &blame)
	for position, want := range []bool{false, false, true, true} {
		assert.Equal(t, want, blame.AtFault(position), position)
	}
}

func TestTreesFollowPortsRootsAndDirections(t *testing.T) {
	byUID, byPort := properties.ShortestPaths(parentUID), properties.ShortestPaths(parentPort)
	instance := kite(t, 4)
	assert.Empty(t, verdictOn(byPort, instance, []model.Port{-1, 0, 1, 0}))
	assert.NotEmpty(t, verdictOn(byPort, instance, []model.Port{-1, 0, 1, 1}))
	instance.Root = 3
	assert.Empty(t, verdictOn(byUID, instance, []model.UID{2, 3, 4, 0}))

	cycle := weighted(t, 3, true, [3]int{1, 2, 5}, [3]int{2, 3, 5}, [3]int{3, 1, 1})
	assert.Empty(t, verdictOn(byUID, cycle, []model.UID{0, 1, 2}))
	assert.Equal(t, "a node's parent has no link to it", verdictOn(byUID, cycle, []model.UID{0, 1, 1}))
}

func TestAUIDNamesTheLightestOfParallelLinks(t *testing.T) {
	for _, weights := range [][2]model.Distance{{1, 2}, {2, 1}} {
		network, err := model.NewNetwork(model.Layout{Nodes: 2, Directed: true, Links: []model.Link{
			{From: 0, To: 1, Weight: weights[0]}, {From: 0, FromPort: 1, To: 1, ToPort: 1, Weight: weights[1]},
		}})
		require.NoError(t, err)
		instance := model.Instance{Network: network, UIDs: []model.UID{1, 2}}
		assert.Empty(t, verdictOn(properties.ShortestPaths(parentUID), instance, []model.UID{0, 1}))
	}
}

func TestShortestPathsAtBothSizes(t *testing.T) {
	for _, n := range []int{4, 40} {
		instance := kite(t, n)
		light, direct := []model.UID{0, 1, 2}, []model.UID{0, 1, 1}
		distances := []model.Distance{0, model.Unit, 3 * model.Unit}
		for uid := 4; uid <= n; uid++ {
			light, direct = append(light, model.UID(uid-1)), append(direct, model.UID(uid-1))
			distances = append(distances, model.Distance(uid)*model.Unit)
		}
		byWeight, byHops := properties.ShortestPaths(parentUID), properties.FewestHops(parentUID)
		assert.Empty(t, verdictOn(byWeight, instance, light))
		assert.Regexp(t, "is 4, but .*should be 3$", verdictOn(byWeight, instance, direct))
		assert.Empty(t, verdictOn(byHops, instance, direct))
		assert.Regexp(t, "is 2, but .*should be 1$", verdictOn(byHops, instance, light))

		held := properties.Distances(itself[model.Distance])
		assert.Empty(t, verdictOn(held, instance, distances))
		for _, node := range []int{0, 2, n - 1} {
			for _, wrong := range []model.Distance{distances[node] - 1, distances[node] + 1, model.Infinite} {
				off := slices.Clone(distances)
				off[node] = wrong
				assert.NotEmpty(t, verdictOn(held, instance, off))
			}
		}

		light[n-1] = 0
		assert.NotEmpty(t, verdictOn(byWeight, instance, light))
		assert.Empty(t, verdictOn(byWeight, instance, light, n-1), "a crashed node need not be in the tree")
	}
}

func TestShortestPathsToAnUnreachableNodeAreInfinite(t *testing.T) {
	held := properties.Distances(itself[model.Distance])
	assert.Empty(t, verdictOn(held, weighted(t, 2, true, [3]int{2, 1, 1}), []model.Distance{0, model.Infinite}))
}

func TestExtremeSpanningTreesNameEachDefect(t *testing.T) {
	type neighbours = model.Set[model.UID]
	least, most := properties.MinimumSpanningTree(itself[neighbours]), properties.MaximumSpanningTree(itself[neighbours])
	for _, c := range []struct {
		property properties.Property
		branches [4][]model.UID
		want     string
	}{
		{least, [4][]model.UID{{2}, {1, 3}, {2, 4}, {3}}, ""},
		{most, [4][]model.UID{{3}, {3}, {1, 2, 4}, {3}}, ""},
		{least, [4][]model.UID{{2, 3}, {1}, {1, 4}, {3}}, "the tree weighs 6, but the minimum is 4"},
		{most, [4][]model.UID{{2, 3}, {1}, {1, 4}, {3}}, "the tree weighs 6, but the maximum is 7"},
		{least, [4][]model.UID{{2, 3}, {1, 3}, {1, 2}, {}}, "the chosen edges form a cycle"},
		{least, [4][]model.UID{{2}, {1}, {4}, {3}}, "the chosen edges do not join all nodes"},
		{least, [4][]model.UID{{2}, {1, 3}, {2, 4}, {}}, "only one end of an edge has it in the tree"},
		{least, [4][]model.UID{{2}, {3}, {2, 4}, {3}}, "only one end of an edge has it in the tree"},
		{least, [4][]model.UID{{2, 4}, {1, 3}, {2}, {1}}, "a node names a tree edge that the network lacks"},
	} {
		var nodes []neighbours
		for _, uids := range c.branches {
			nodes = append(nodes, model.SetOf(uids...))
		}
		assert.Equal(t, c.want, verdictOn(c.property, kite(t, 4), nodes))
	}
	arcs := weighted(t, 2, true, [3]int{1, 2, 1}, [3]int{2, 1, 1})
	assert.Contains(t, verdictOn(least, arcs, []neighbours{model.SetOf[model.UID](2), model.SetOf[model.UID](1)}), "directed")
}

func TestAgreementComparesOnlyLiveDecisions(t *testing.T) {
	type vote struct {
		Value   int
		Decided bool
	}
	agreement := properties.Agreement(func(v vote) (int, bool) { return v.Value, v.Decided })
	instance := kite(t, 3)
	assert.Empty(t, verdictOn(agreement, instance, []vote{{1, true}, {2, false}, {1, true}}))
	split := []vote{{0, true}, {0, false}, {1, true}}
	assert.Equal(t, "nodes have decided differently", verdictOn(agreement, instance, split))
	assert.Empty(t, verdictOn(agreement, instance, split, 0))
}

func TestACrashChangesNoDistanceAtAnySize(t *testing.T) {
	for _, n := range []int{4, 16, 17, 40} {
		var edges [][3]int
		right, parents := []model.Distance{0}, []model.UID{0}
		for uid := 2; uid <= n; uid++ {
			edges = append(edges, [3]int{uid - 1, uid, 1})
			right, parents = append(right, model.Distance(uid-1)*model.Unit), append(parents, model.UID(uid-1))
		}
		line, held := weighted(t, n, false, edges...), properties.Distances(itself[model.Distance])
		cutOff := append([]model.Distance{0}, slices.Repeat([]model.Distance{model.Infinite}, n-1)...)
		assert.Equal(t, "the distance from the root is inf, but should be 2", verdictOn(held, line, cutOff, 1), n)
		right[1] = model.Infinite
		assert.Empty(t, verdictOn(held, line, right, 1), n)

		// The last node hangs from the root by a heavy edge, and its lighter way leads through a crashed node.
		shortcut := weighted(t, n, false, append(edges, [3]int{1, n, 100})...)
		parents[n-1], parents[n-2] = 1, 0
		assert.Contains(t, verdictOn(properties.ShortestPaths(parentUID), shortcut, parents, n-2), "is 100, but should be", n)
	}
}

func TestAMillionthCountsAtTheEndOfAHeavyPath(t *testing.T) {
	const fork = 12
	edges := []topology.Edge{
		{From: fork, To: fork + 1, Weight: model.Unit}, {From: fork + 1, To: fork + 3, Weight: 2*model.Unit + 1},
		{From: fork, To: fork + 2, Weight: 2 * model.Unit}, {From: fork + 2, To: fork + 3, Weight: model.Unit},
	}
	parents := []model.UID{0}
	for node := range fork {
		edges = append(edges, topology.Edge{From: node, To: node + 1, Weight: model.MaxWeight})
		parents = append(parents, model.UID(node+1))
	}
	instance, shortest := weighted(t, fork+4, false), properties.ShortestPaths(parentUID)
	var err error
	instance.Network, err = topology.FromEdges(fork+4, false, edges)
	require.NoError(t, err)
	assert.Empty(t, verdictOn(shortest, instance, append(parents, fork+1, fork+1, fork+3)))
	assert.Equal(t, "the tree's path from the root is 12000000003.000001, but should be 12000000003",
		verdictOn(shortest, instance, append(parents, fork+1, fork+1, fork+2)))
}

func TestATreeMayWeighMoreThanADistanceHolds(t *testing.T) {
	const n, heavy = 10_001, 1_000_000_000
	edges, branches := [][3]int{{1, n, 1}}, make([]model.Set[model.UID], n)
	for uid := 2; uid <= n; uid++ {
		edges = append(edges, [3]int{uid - 1, uid, heavy})
		branches[uid-2], branches[uid-1] = branches[uid-2].With(model.UID(uid)), model.SetOf(model.UID(uid-1))
	}
	assert.Equal(t, "the tree weighs 10000000000000, but the minimum is 9999000000001",
		verdictOn(properties.MinimumSpanningTree(itself[model.Set[model.UID]]), weighted(t, n, false, edges...), branches))
}
