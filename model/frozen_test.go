package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

type entry struct {
	Term  int8
	Owner model.NodeID
}

type ordinary struct {
	Log    []entry
	Next   map[model.NodeID][]bool
	Voted  *entry
	Nested [2][]int8
}

func TestFrozenValuesAreEqualExactlyWhenTheirJSONIs(t *testing.T) {
	small := rapid.Custom(func(t *rapid.T) entry {
		return entry{rapid.Int8Range(0, 1).Draw(t, "term"), model.NodeID(rapid.IntRange(0, 2).Draw(t, "owner"))}
	})
	values := rapid.Custom(func(t *rapid.T) ordinary {
		ids := rapid.Map(rapid.IntRange(1, 2), func(id int) model.NodeID { return model.NodeID(id) })
		return ordinary{
			Log: rapid.SliceOfN(small, 0, 1).Draw(t, "log"), Voted: rapid.Ptr(small, true).Draw(t, "voted"),
			Next: rapid.MapOfN(ids, rapid.SliceOfN(rapid.Bool(), 1, 1), 0, 2).Draw(t, "next"),
		}
	})
	swap := func(id model.NodeID) model.NodeID { return []model.NodeID{0, 2, 1}[id] }
	rapid.Check(t, func(t *rapid.T) {
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		x, y := kernel.Freeze(a), kernel.Freeze(b)
		require.Equal(t, string(kernel.Encode(x)) == string(kernel.Encode(y)), x == y)
		require.Equal(t, x == y, kernel.Compare(x, y) == 0)
		require.Equal(t, kernel.Compare(x, y), -kernel.Compare(y, x))
		if len(a.Log) == 0 {
			a.Log = nil
		}
		require.Equal(t, a, x.Thaw())

		renamed := ordinary{Next: map[model.NodeID][]bool{}}
		for _, e := range a.Log {
			renamed.Log = append(renamed.Log, entry{e.Term, swap(e.Owner)})
		}
		for id, flags := range a.Next {
			renamed.Next[swap(id)] = flags
		}
		if a.Voted != nil {
			renamed.Voted = &entry{a.Voted.Term, swap(a.Voted.Owner)}
		}
		require.Equal(t, kernel.Value(kernel.Freeze(renamed)), kernel.Rewrite(x, swap))
	})
}

func TestAFrozenValueSharesNothingWithItsCopies(t *testing.T) {
	original := ordinary{Log: []entry{{1, 1}}, Next: map[model.NodeID][]bool{1: {true}}, Voted: &entry{2, 2}}
	frozen := kernel.Freeze(original)
	for _, changed := range []ordinary{original, frozen.Thaw().(ordinary)} {
		changed.Log[0].Term, changed.Next[1][0], changed.Voted.Term = 9, false, 9
	}
	assert.JSONEq(t, `{"Log":[{"Term":1,"Owner":1}],"Next":{"#map":[[1,[true]]]},"Voted":{"Term":2,"Owner":2},"Nested":[[],[]]}`,
		string(kernel.Encode(frozen)))
}

func TestFreezingKeepsWhichPointersAreOne(t *testing.T) {
	type progress struct {
		Peers  map[model.NodeID]*entry
		Leader *entry
		Other  *entry
	}
	build := func(leader, other model.NodeID) progress {
		peers := map[model.NodeID]*entry{1: {}, 2: {}}
		return progress{peers, peers[leader], peers[other]}
	}
	thawed := kernel.Freeze(build(2, 1)).Thaw().(progress)
	thawed.Leader.Term++
	assert.Equal(t, []int8{0, 1}, []int8{thawed.Peers[1].Term, thawed.Peers[2].Term})
	assert.NotEqual(t, kernel.Freeze(build(1, 2)), kernel.Freeze(build(2, 1)))
	swapped := kernel.Rewrite(kernel.Freeze(build(1, 2)), func(id model.NodeID) model.NodeID { return []model.NodeID{0, 2, 1}[id] })
	assert.Equal(t, kernel.Value(kernel.Freeze(build(2, 1))), swapped)
}

type link struct {
	Next *link
	Any  any
	Log  []entry
	Last *entry
}

func TestWhatCannotBeFrozenIsRefusedWithItsPath(t *testing.T) {
	cyclic, inner := &link{Next: &link{}}, link{Log: make([]entry, 2)}
	cyclic.Next.Next, inner.Last = cyclic, &inner.Log[1]
	selfish := map[int]any{}
	selfish[0] = selfish
	looped := make([]any, 1)
	looped[0] = looped
	for want, v := range map[string]any{
		"link.Next.Next is part of a cycle":         cyclic,
		"link.Any[] is part of a cycle":             link{Any: selfish},
		"link.Next.Any[] is part of a cycle":        link{Next: &link{Any: looped}},
		"link.Any is a func":                        link{Any: func() {}},
		"link.Next.Any[] is a channel":              link{Next: &link{Any: []chan int{nil}}},
		"link.Any[] is NaN":                         link{Any: []float64{math.NaN()}},
		"link.Any is a map with pointers for keys":  link{Any: map[*entry]bool{{}: true}},
		"link.Last is a pointer into another part":  inner,
		"link.Any is a model.Seq, Set or Map of ot": link{Any: model.SeqOf(&entry{})},
	} {
		assert.ErrorContains(t, kernel.Guard(func() { kernel.Freeze(v) }), want)
	}
}

func TestBudgetsParse(t *testing.T) {
	budgets, err := model.ParseBudgets("propose=1, campaign=4")
	require.NoError(t, err)
	assert.Equal(t, "campaign=4,propose=1", budgets.String())
	for _, text := range []string{"", "campaign", "campaign=-1", "=2"} {
		_, err = model.ParseBudgets(text)
		assert.Error(t, err, text)
	}
}
