package topology_test

import (
	"testing"

	"github.com/dominikbraun/graph"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func network(t *testing.T, family topology.Family, n int) *model.Network {
	t.Helper()
	net, err := family.Network(n)
	require.NoError(t, err)
	return net
}

func TestFamilyShapes(t *testing.T) {
	for _, c := range []struct {
		family             topology.Family
		n, links, diameter int
	}{
		{topology.Ring, 1, 1, 0}, {topology.Ring, 5, 5, 4}, {topology.Biring, 1, 2, 0}, {topology.Biring, 2, 4, 1},
		{topology.Biring, 7, 14, 3}, {topology.Line, 1, 0, 0}, {topology.Line, 5, 8, 4}, {topology.Star, 5, 8, 2},
		{topology.Complete, 5, 20, 1}, {topology.Grid, 12, 34, 5}, {topology.Grid, 7, 12, 6},
		{topology.Grid, 100, 360, 18},
	} {
		net := network(t, c.family, c.n)
		require.Equal(t, [2]int{c.links, c.diameter}, [2]int{len(net.Links()), net.Diameter()}, "%+v", c)
	}
	biring := network(t, topology.Biring, 3)
	require.Equal(t, model.Link{From: 2, To: 0, ToPort: 1, Weight: model.Unit}, biring.Link(biring.Out(2)[0]))

	_, err := topology.Complete.Network(100_000)
	require.ErrorContains(t, err, "the limit is 4000000")
	_, err = topology.Tree.Network(3)
	require.ErrorContains(t, err, "many networks")
}

func TestClassesAdmit(t *testing.T) {
	for class, admitted := range map[topology.Class][]topology.Family{
		topology.Rings:   {topology.Ring},
		topology.Birings: {topology.Biring},
		topology.Graphs:  {topology.Biring, topology.Line, topology.Star, topology.Complete, topology.Grid},
		topology.Digraphs: {topology.Ring, topology.Biring, topology.Line, topology.Star,
			topology.Complete, topology.Grid},
		topology.Cliques:    {topology.Complete},
		topology.Components: {topology.Linkless},
	} {
		var got []topology.Family
		for _, family := range topology.Families() {
			if family.Single() && class.Admits(network(t, family, 4)) == nil {
				got = append(got, family)
			}
		}
		require.Equal(t, admitted, got, class)
	}
	require.ErrorContains(t, topology.Graphs.Admits(network(t, topology.Biring, 2)), "parallel edges")
	for n, links := range map[int]int{1: 0, 2: 2, 3: 6} {
		cycle, err := topology.Graphs.Network(topology.Biring, n)
		require.NoError(t, err)
		require.Len(t, cycle.Links(), links)
	}
}

func TestACycleIsLaidOutAsARing(t *testing.T) {
	g := graph.New(graph.StringHash)
	for _, vertex := range []string{"a", "b", "c", "d"} {
		require.NoError(t, g.AddVertex(vertex))
	}
	for weight, ends := range []string{"ac", "cb", "bd", "da"} {
		require.NoError(t, g.AddEdge(ends[:1], ends[1:], graph.EdgeWeight(weight+1)))
	}
	cycle, err := topology.FromGraph(g, model.Unit)
	require.NoError(t, err)
	for _, class := range []topology.Class{topology.Rings, topology.Birings} {
		ring, err := topology.Adapt(class, cycle)
		require.NoError(t, err)
		require.NoError(t, class.Admits(ring))
		require.Equal(t, []string{"a", "c", "b", "d"}, ring.Layout().Names)
		for node := range 4 {
			require.Equal(t, model.Distance(node+1)*model.Unit, ring.Link(ring.Out(node)[0]).Weight)
		}
		_, err = topology.Adapt(class, network(t, topology.Line, 3))
		require.ErrorContains(t, err, "not a ring")
		for n := 1; n <= 2; n++ {
			small, err := topology.Adapt(class, network(t, topology.Line, n))
			require.NoError(t, err)
			require.Equal(t, network(t, class.Default(), n).Links(), small.Links())
		}
	}
}

func TestGraphRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		net, unit := drawNetwork(t), rapid.SampledFrom([]model.Distance{1, model.Unit}).Draw(t, "unit")
		g, err := topology.ToGraph(net, unit)
		require.NoError(t, err)
		back, err := topology.FromGraph(g, unit)
		require.NoError(t, err)
		require.Equal(t, net.Links(), back.Links())
		require.Equal(t, net.Directed(), back.Directed())
	})
	_, err := topology.ToGraph(network(t, topology.Line, 2), 3*model.Unit)
	require.ErrorContains(t, err, "not a multiple")
}

func TestFromEdgesRefuses(t *testing.T) {
	for reason, edges := range map[string][]topology.Edge{
		"is a loop":            {{From: 1, To: 1}},
		"given twice":          {{From: 0, To: 1}, {From: 1, To: 0}},
		"leaves the positions": {{From: 0, To: 2}},
		"weights are positive": {{From: 0, To: 1, Weight: -1}},
	} {
		_, err := topology.FromEdges(2, false, edges)
		require.ErrorContains(t, err, reason)
	}
}
