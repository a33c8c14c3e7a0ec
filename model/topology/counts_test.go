package topology_test

import (
	"math"
	"math/big"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func space(t testing.TB, selection topology.Selection, n int) *topology.Space {
	t.Helper()
	space, err := selection.Space(topology.Digraphs, model.KnowsUID, n)
	require.NoError(t, err)
	return space
}

func TestCountsMatchThePublishedSequences(t *testing.T) {
	for name, c := range map[string]struct {
		family topology.Family
		uids   topology.UIDs
		counts []uint64
	}{
		"A001349":   {topology.Connected, topology.Ascending(), []uint64{1, 1, 2, 6, 21, 112, 853, 11117}},
		"A001187":   {topology.Connected, topology.AllOrders(), []uint64{1, 1, 4, 38, 728, 26704, 1866256, 251548592}},
		"A035512":   {topology.StronglyConnected, topology.Ascending(), []uint64{1, 1, 5, 83, 5048}},
		"A003030":   {topology.StronglyConnected, topology.AllOrders(), []uint64{1, 1, 18, 1606, 565080}},
		"A000055":   {topology.Tree, topology.Ascending(), []uint64{1, 1, 1, 2, 3, 6, 11, 23, 47, 106, 235, 551}},
		"Cayley":    {topology.Tree, topology.AllOrders(), []uint64{1, 1, 3, 16, 125, 1296, 16807, 262144, 4782969}},
		"rings":     {topology.Ring, topology.AllOrders(), []uint64{1, 1, 2, 6, 24, 120}},
		"birings":   {topology.Biring, topology.AllOrders(), []uint64{1, 1, 2, 6, 24, 120}},
		"spare":     {topology.Ring, topology.Spare(2), []uint64{3, 6, 20, 90, 504}},
		"lines":     {topology.Line, topology.AllOrders(), []uint64{1, 1, 3, 12, 60}},
		"stars":     {topology.Star, topology.AllOrders(), []uint64{1, 1, 3, 4, 5}},
		"complete":  {topology.Complete, topology.AllOrders(), []uint64{1, 1, 1, 1, 1}},
		"grids":     {topology.Grid, topology.AllOrders(), []uint64{1, 1, 3, 3, 60, 180, 2520, 10080, 45360}},
		"one order": {topology.Grid, topology.Descending(), []uint64{1, 1, 1, 1}},
	} {
		for i, want := range c.counts {
			if c.family == topology.Connected && i+1 == 8 && os.Getenv("RECOUNT_LONG") == "" {
				continue
			}
			got := space(t, topology.Selection{Family: c.family, UIDs: c.uids}, i+1).Count()
			require.Equal(t, want, got.Uint64(), "%s at n=%d", name, i+1)
		}
	}
}

func TestCountsPassSixtyFourBits(t *testing.T) {
	rings := space(t, topology.Selection{Family: topology.Ring}, 40)
	require.Equal(t, new(big.Int).MulRange(1, 39), rings.Count())
	require.NoError(t, rings.At(math.MaxUint64-1).Validate())

	lines := space(t, topology.Selection{Family: topology.Line, UIDs: topology.Spare(1), Root: topology.AllRoots}, 30)
	want := new(big.Int).MulRange(3, 31)
	require.Equal(t, want.Mul(want, big.NewInt(30)), lines.Count())
	for index, instance := range lines.Range(math.MaxUint64-50, math.MaxUint64) {
		require.Equal(t, lines.At(index), instance)
	}
}

func TestAFamilyTooLargeToListIsRefusedWithItsSize(t *testing.T) {
	for _, c := range []struct {
		family topology.Family
		n      int
		size   string
	}{
		{topology.Connected, 9, " 66296291072 "},
		{topology.StronglyConnected, 6, " 734774776 "},
		{topology.Tree, 17, " 2862423051509815793 "},
		{topology.Tree, 100, "about 1.00e196"},
		{topology.Connected, 100_000, "more than"},
		{topology.Ring, 100_000, "choose one"},
	} {
		_, err := topology.Selection{Family: c.family}.Space(topology.Digraphs, model.KnowsUID, c.n)
		require.ErrorIs(t, err, topology.ErrTooLarge)
		require.ErrorContains(t, err, c.size)
	}
}

func BenchmarkRange(b *testing.B) {
	for family, n := range map[topology.Family]int{topology.Ring: 10, topology.Connected: 7} {
		b.Run(string(family), func(b *testing.B) {
			all := space(b, topology.Selection{Family: family}, n)
			for b.Loop() {
				for range all.Range(0, math.MaxUint64) {
					continue
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(all.Count().Uint64()), "ns/instance")
		})
	}
}

func BenchmarkEnumerateConnected(b *testing.B) {
	for b.Loop() {
		space(b, topology.Selection{Family: topology.Connected}, 8)
	}
}
