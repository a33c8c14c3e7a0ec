package model_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
)

func ExampleSet() {
	votes := model.SetOf[model.UID](3, 1).With(2)
	fmt.Println(votes, votes == model.SetOf[model.UID](1, 2, 3))
	// Output: set[1 2 3] true
}

func TestCollectionsAgreeWithSlicesAndMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var seq model.Seq[int]
		var set model.Set[int]
		var table model.Map[int, string]
		items, entries := []int{}, map[int]string{}
		for _, key := range rapid.SliceOf(rapid.IntRange(-5, 5)).Draw(t, "keys") {
			if rapid.Bool().Draw(t, "add") {
				value := rapid.StringN(0, 1, -1).Draw(t, "value")
				seq, set, table = seq.Append(key), set.With(key), table.With(key, value)
				items, entries[key] = append(items, key), value
				continue
			}
			set, table = set.Without(key), table.Without(key)
			delete(entries, key)
			if len(items) > 0 {
				var first int
				first, seq = seq.With(len(items)-1, key).Pop()
				items[len(items)-1] = key
				require.Equal(t, items[0], first)
				items = items[1:]
			}
		}
		keys := slices.Sorted(maps.Keys(entries))
		require.Equal(t, items, slices.AppendSeq([]int{}, seq.All()))
		require.Equal(t, keys, slices.Collect(set.All()))
		require.Equal(t, entries, maps.Collect(table.All()))
		require.Equal(t, []int{len(items), len(keys), len(keys)}, []int{seq.Len(), set.Len(), table.Len()})
		var rebuilt model.Map[int, string]
		for _, key := range slices.Backward(keys) {
			rebuilt = rebuilt.With(key, entries[key])
		}
		sameByContent := seq == model.SeqOf(items...) && set == model.SetOf(keys...) && table == rebuilt
		require.True(t, sameByContent)
		require.Equal(t, slices.Contains(items, 0), seq.Has(0))
	})
}

func TestSetsOrderStructsAndNestedCollectionsByValue(t *testing.T) {
	type ballot struct {
		round int
		path  model.Seq[string]
	}
	sorted := []ballot{{1, model.SeqOf("a")}, {1, model.SeqOf("a", "a")}, {1, model.SeqOf("b")}, {2, model.Seq[string]{}}}
	set := model.SetOf(sorted[2], sorted[3], sorted[0], sorted[1])
	assert.Equal(t, sorted, slices.Collect(set.All()))
}

func TestDistancesRoundTripExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := model.Distance(rapid.Int64Range(-int64(model.MaxWeight), int64(model.MaxWeight)).Draw(t, "d"))
		text, err := json.Marshal(d)
		require.NoError(t, err)
		var read model.Distance
		require.NoError(t, json.Unmarshal(text, &read))
		require.Equal(t, d, read)
	})
	assert.Equal(t, "4.5 100 0 inf", fmt.Sprint(9*model.Unit/2, 100*model.Unit, model.Distance(0), model.Infinite.Plus(1)))
	for _, bad := range []string{"NaN", "inf", "1e30", "four"} {
		_, err := model.ParseDistance(bad)
		assert.ErrorContains(t, err, bad)
	}
}

func TestMalformedNetworksAreRefused(t *testing.T) {
	link := func(from, fromPort, to, toPort int) model.Link {
		return model.Link{From: from, FromPort: model.Port(fromPort), To: to, ToPort: model.Port(toPort), Weight: model.Unit}
	}
	for want, layout := range map[string]model.Layout{
		"1 to 1000000 nodes": {},
		"leaves the network": {Nodes: 1, Directed: true, Links: []model.Link{link(0, 0, 1, 0)}},
		"positive":           {Nodes: 1, Directed: true, Links: []model.Link{{}}},
		"port 0 twice":       {Nodes: 2, Directed: true, Links: []model.Link{link(0, 0, 1, 0), link(0, 0, 1, 1)}},
		"has no reverse":     {Nodes: 2, Links: []model.Link{link(0, 0, 1, 0)}},
		"1 names for 2":      {Nodes: 2, Names: []string{"a"}},
		"not a ring": {
			Nodes: 2, Directed: true, Links: []model.Link{link(0, 0, 0, 0), link(1, 0, 1, 0)}, Clockwise: []model.Port{0, 0},
		},
	} {
		_, err := model.NewNetwork(layout)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseFaults(f *testing.F) {
	for _, seed := range []string{"none", "loss=1,crash=2", "dup=1, restart=1,partition=3", "loss", "lost=1", "loss=-1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		faults, err := model.ParseFaults(text)
		if err != nil {
			return
		}
		require.GreaterOrEqual(t, min(faults.Loss, faults.Dup, faults.Crash, faults.Restart, faults.Partition), 0)
		again, err := model.ParseFaults(faults.String())
		require.NoError(t, err)
		require.Equal(t, faults, again)
	})
}

func FuzzParseDistance(f *testing.F) {
	for _, seed := range []string{"4.5", "-0.000001", "1e9", "1e10", "0x1p-2", "NaN", "inf", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		distance, err := model.ParseDistance(text)
		if err != nil {
			return
		}
		require.LessOrEqual(t, max(distance, -distance), model.MaxWeight)
		again, err := model.ParseDistance(distance.String())
		require.NoError(t, err)
		require.Equal(t, distance, again)
	})
}
