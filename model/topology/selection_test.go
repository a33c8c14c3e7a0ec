package topology_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func TestParseUIDs(t *testing.T) {
	for text, want := range map[string][]model.UID{
		"all": {1, 2, 3, 4}, "1..9": {1, 2, 3, 4}, "1..n+2": {1, 2, 3, 4}, "ascending": {1, 2, 3, 4},
		"descending": {4, 3, 2, 1}, "bit-reversal": {1, 3, 2, 4}, "identical": {1, 1, 1, 1}, "7,2,7,2": {7, 2, 7, 2},
	} {
		uids, err := topology.ParseUIDs(text)
		require.NoError(t, err)
		require.Equal(t, text, uids.String())
		got, err := topology.FirstPlacement(uids, 4, 0)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, text := range []string{"", "every", "0,1", "1,,2", "-3", "2..5", "1..0", "1..", "1..n+-1",
		"1..99999999999999"} {
		_, err := topology.ParseUIDs(text)
		require.ErrorContains(t, err, "bad UIDs", text)
	}
}

func TestRandomUIDsFollowTheSeed(t *testing.T) {
	draw := func(seed uint64) []model.UID {
		ring, err := topology.Selection{UIDs: topology.Random(), Seed: seed}.One(topology.Birings, model.KnowsUID, 1000)
		require.NoError(t, err)
		require.EqualValues(t, 1, ring.UIDs[ring.Root])
		return ring.UIDs
	}
	first := draw(1)
	require.Equal(t, first, draw(1))
	require.NotEqual(t, first, draw(2))
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(first))), 1000)
}

func TestBadSelectionsSayWhy(t *testing.T) {
	triangle := network(t, topology.Complete, 3)
	for reason, s := range map[string]topology.Selection{
		"unknown topology \"torus\"":   {Family: "torus"},
		"unknown ports":                {Ports: "some"},
		"unknown weights":              {Weights: "some"},
		"unknown root":                 {Root: "0"},
		"too few for 6 nodes":          {UIDs: topology.UpTo(5)},
		"power of 2":                   {UIDs: topology.BitReversal()},
		"2 UIDs are given for 6 nodes": {UIDs: topology.Exactly(1, 2)},
		"is not a UID":                 {UIDs: topology.Exactly(1, 2, 3, 4, 5, 0)},
		"UID 7, but at n=6":            {Root: topology.RootAt(7)},
		"runs one way":                 {Family: topology.Ring},
		"has other networks":           {Family: topology.StronglyConnected},
		"disconnected":                 {Family: topology.Linkless},
		"a.dot has no network of 6":    {Networks: []*model.Network{triangle}, Source: "a.dot"},
	} {
		_, err := s.Space(topology.Graphs, model.KnowsUID, 6)
		require.ErrorContains(t, err, reason)
		_, err = s.One(topology.Graphs, model.KnowsUID, 6)
		require.ErrorContains(t, err, reason)
	}
}

func TestOrAndSizes(t *testing.T) {
	file := topology.Selection{
		Networks: []*model.Network{network(t, topology.Line, 5), network(t, topology.Line, 2),
			network(t, topology.Star, 5)},
		Source: "f", Root: topology.AllRoots,
	}
	require.Equal(t, []int{2, 5}, file.Sizes())
	require.Equal(t, file, topology.Selection{}.Or(file))
	require.Equal(t, topology.Selection{Family: topology.Star, Root: topology.AllRoots},
		topology.Selection{Family: topology.Star}.Or(file))
	require.Equal(t, []int{3}, topology.Selection{UIDs: topology.Exactly(5, 3, 4)}.Sizes())
	require.Nil(t, topology.Selection{UIDs: topology.UpTo(4)}.Sizes())
}

func TestDescribe(t *testing.T) {
	const all = model.KnowsUID | model.KnowsRoot | model.KnowsWeights
	require.Equal(t, "one-way rings, every order of UIDs 1..n",
		topology.Selection{}.Describe(topology.Rings, model.KnowsUID))
	require.Equal(t, "all connected graphs, every order of UIDs 1..n, fixed ports, unit weights, root at the least UID",
		topology.Selection{}.Describe(topology.Graphs, all))
	require.Equal(t, "all connected graphs, no UIDs read, fixed ports, every root",
		topology.Selection{}.Describe(topology.Graphs, model.KnowsRoot))
	require.Equal(t, "stars, UIDs 2,1, every port numbering, distinct weights 1..E in every order, root at UID 2",
		topology.Selection{
			Family: topology.Star, UIDs: topology.Exactly(2, 1), Ports: topology.AllPorts,
			Weights: topology.AllWeights, Root: topology.RootAt(2),
		}.Describe(topology.Graphs, all))
}

func FuzzParseUIDs(f *testing.F) {
	for _, seed := range []string{"all", "1..5", "1..n+2", "1..0", "3, 1,2", "1,,2", "bit-reversal", "9223372036854775807,1,1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		uids, err := topology.ParseUIDs(text)
		if err != nil {
			return
		}
		again, err := topology.ParseUIDs(uids.String())
		require.NoError(t, err)
		require.Equal(t, uids, again)
		if space, err := (topology.Selection{UIDs: uids}).Space(topology.Rings, model.KnowsUID, 3); err == nil && space.Count().Sign() > 0 {
			require.NoError(t, space.At(0).Validate())
		}
	})
}
