package properties_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// terrain is a random weighted graph with some edges severed, and its distances by Floyd and Warshall.
type terrain struct {
	instance model.Instance
	severed  []int
	links    [][]model.Distance
}

func drawTerrain(t *rapid.T) terrain {
	n := rapid.IntRange(1, 6).Draw(t, "n")
	var edges []topology.Edge
	g := terrain{links: make([][]model.Distance, n)}
	for from := range n {
		g.links[from] = slices.Repeat([]model.Distance{model.Infinite}, n)
		g.instance.UIDs = append(g.instance.UIDs, model.UID(from+1))
		for to := range from {
			if weight := model.Distance(rapid.IntRange(0, 3).Draw(t, "weight")); weight > 0 {
				edges = append(edges, topology.Edge{From: from, To: to, Weight: weight})
			}
		}
	}
	var err error
	g.instance.Network, err = topology.FromEdges(n, false, edges)
	require.NoError(t, err)
	cut := rapid.IntRange(0, 2*n).Draw(t, "cut")
	for index, link := range g.instance.Network.Links() {
		if link.From+link.To == cut {
			g.severed = append(g.severed, index)
		} else {
			g.links[link.From][link.To] = link.Weight
		}
	}
	return g
}

func (g terrain) distances(through func(int) bool) [][]model.Distance {
	d := make([][]model.Distance, len(g.links))
	for i := range d {
		d[i] = slices.Clone(g.links[i])
		d[i][i] = 0
	}
	for k := range d {
		for i := range d {
			for j := range d {
				if through(k) && d[k][j] != model.Infinite {
					d[i][j] = min(d[i][j], d[i][k].Plus(d[k][j]))
				}
			}
		}
	}
	return d
}

func holdsOn[X any](g terrain, p properties.Property, exports []X) bool {
	condition := p.Claim().Condition
	scene := &judge.Scene{Instance: &g.instance, Severed: g.severed}
	for _, export := range exports {
		scene.Views = append(scene.Views, condition.View(kernel.Value(export)))
	}
	return condition.Check(scene) == nil
}

func anywhere(int) bool { return true }

func TestLeaderPropertiesAgreeWithAllPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawTerrain(t)
		d := g.distances(anywhere)
		leaders := rapid.SliceOfN(rapid.Bool(), len(d), len(d)).Draw(t, "leaders")
		limit := model.Distance(rapid.IntRange(1, 5).Draw(t, "limit"))
		covered, separated, unique, leastLeads := true, true, true, true
		for i := range d {
			within, reachable, least := false, 0, slices.IndexFunc(d[i], func(d model.Distance) bool { return d != model.Infinite })
			for j, leads := range leaders {
				within = within || leads && d[i][j] <= limit
				separated = separated && (i == j || !leaders[i] || !leads || d[i][j] >= limit)
				if leads && d[i][j] != model.Infinite {
					reachable++
				}
			}
			covered, unique, leastLeads = covered && within, unique && reachable == 1, leastLeads && leaders[least]
		}
		leads := func(b bool) bool { return b }
		require.Equal(t, covered, holdsOn(g, properties.Coverage(leads, limit), leaders))
		require.Equal(t, separated, holdsOn(g, properties.Separation(leads, limit), leaders))
		require.Equal(t, unique, holdsOn(g, properties.OneLeaderPerComponent(leads), leaders))
		require.Equal(t, leastLeads, holdsOn(g, properties.LeastUIDLeads(leads), leaders))
	})
}

func TestClusterPropertiesAgreeWithAllPairs(t *testing.T) {
	type member = properties.Membership
	rapid.Check(t, func(t *rapid.T) {
		g := drawTerrain(t)
		d := g.distances(anywhere)
		leader := rapid.SliceOfN(rapid.IntRange(0, min(2, len(d)-1)), len(d), len(d)).Draw(t, "leader")
		for i := range min(rapid.IntRange(0, 3).Draw(t, "leaders"), len(d)) {
			leader[i] = i
		}
		mistaken := rapid.IntRange(-10, len(d)-1).Draw(t, "mistaken")
		connected, nearest := true, mistaken < 0
		members := make([]member, len(d))
		for i, l := range leader {
			members[i] = member{Leader: model.UID(l + 1), Distance: d[i][l]}
			if i == mistaken {
				members[i].Distance--
			}
			inside := g.distances(func(k int) bool { return leader[k] == l })
			connected = connected && leader[l] == l && inside[i][l] != model.Infinite
			nearest = nearest && leader[l] == l && d[i][l] != model.Infinite
			for other := range d {
				nearest = nearest && (leader[other] != other || d[i][other] >= d[i][l])
			}
		}
		require.Equal(t, connected, holdsOn(g, properties.ClustersConnected(func(m member) model.UID { return m.Leader }), members))
		require.Equal(t, nearest, holdsOn(g, properties.NearestLeader(func(m member) member { return m }), members))
	})
}
