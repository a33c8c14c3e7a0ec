package catalog_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model/topology"
)

// figures writes one word for each size: min/max/total, or one number if every instance has it.
func figures(result *explorer.Result, measure func(explorer.SizeResult) *explorer.Costs) string {
	var words []string
	for _, size := range result.Sizes {
		if c := measure(size); c.Min == c.Max {
			words = append(words, strconv.FormatUint(c.Min, 10))
		} else {
			words = append(words, fmt.Sprintf("%d/%d/%s", c.Min, c.Max, c.Total))
		}
	}
	return strings.Join(words, " ")
}

func messages(size explorer.SizeResult) *explorer.Costs { return size.Messages }

func rounds(size explorer.SizeResult) *explorer.Costs { return size.Rounds }

func instances(result *explorer.Result) (counts []int64) {
	for _, size := range result.Sizes {
		counts = append(counts, size.Instances.Int64())
	}
	return counts
}

// The figures were computed independently of this project, for n = 1 to 6.
func TestCostsMatchTheReference(t *testing.T) {
	rings, graphs := []int64{1, 1, 2, 6, 24, 120}, []int64{1, 1, 4, 38, 728, 26704}
	const floodRounds = "0 1 1/2/7 1/3/87 1/4/1875 1/5/72787"
	for _, want := range []struct {
		algorithm        string
		instances        []int64
		messages, rounds string
	}{
		{"lcr", rings, "1 3 5/6/11 7/10/50 9/15/274 11/21/1764", "1 2 3 4 5 6"},
		{"lcr-halting", rings, "2 5 8/9/17 11/14/74 14/20/394 17/27/2484", "2 4 6 8 10 12"},
		{"hs", rings, "2 10 23 28/32/176 49/55/1264 54/68/7344", "1 4 9 10 19 20"},
		{"timeslice", rings, "1 2 3 4 5 6", "1 2 3 4 5 6"},
		{"variable-speeds", rings, "1 2 3/4/7 4/5/28 5/7/148 6/9/900", "2 4 6 8 10 12"},
		{"peterson", rings, "1 6 9 12/20/88 15/25/520 18/30/3408", "1 4 5 6/10/44 7/12/248 8/14/1552"},
		{"franklin", rings, "2 8 12 16/24/112 20/30/640 24/36/4128", "1 3 4 5/7/34 6/9/192 7/11/1184"},
		{"floodmax", graphs, "0 2 6/8/30 12/20/636 16/36/20500 20/60/1121730", floodRounds},
		{"opt-floodmax", graphs, "0 2 6/7/25 9/18/491 12/33/15202 15/54/822295", floodRounds},
		{"bfs", graphs, "0 2 4/6/18 6/12/288 8/20/8280 10/30/428400", "1 2 2/3/10 2/4/112 2/5/2336 2/6/88928"},
	} {
		t.Run(want.algorithm, func(t *testing.T) {
			result := checktest.Holds(t, entry(t, want.algorithm), upTo(6), checktest.UIDs(topology.AllOrders()))
			assert.Equal(t, want.instances, instances(result))
			assert.Equal(t, want.messages, figures(result, messages))
			assert.Equal(t, want.rounds, figures(result, rounds))
		})
	}
}

func TestTimedElectionsOnRing534(t *testing.T) {
	for name, want := range map[string]string{"timeslice": "9", "variable-speeds": "24"} {
		t.Run(name, func(t *testing.T) {
			result := checktest.Holds(t, entry(t, name), checktest.UIDs(topology.Exactly(5, 3, 4)))
			assert.Equal(t, "3", figures(result, messages))
			assert.Equal(t, want, figures(result, rounds))
		})
	}
}

func TestFamiliesHaveTheKnownSizes(t *testing.T) {
	t.Run("floodmax", func(t *testing.T) {
		floodmax, directed := entry(t, "floodmax"), []int64{1, 1, 18, 1606} // OEIS A003030.
		if longRun {
			directed = append(directed, 565080)
		}
		assert.Equal(t, directed, instances(checktest.Holds(t, floodmax, digraphs, upTo(len(directed)))))
		assert.Equal(t, []int64{1, 1, 3, 16, 125, 1296}, // Cayley's formula.
			instances(checktest.Holds(t, floodmax, checktest.Topology(topology.Tree), upTo(6))))
	})
}

// Spin, Rumur and TLC agree on these counts.
func TestStateCountsMatchOtherCheckers(t *testing.T) {
	for _, want := range []struct {
		algorithm           string
		n                   int
		states, transitions uint64
	}{
		{"two-phase-commit", 5, 8_832, 58_145},
		{"two-phase-commit", 8, 1_745_408, 18_507_777},
		{"two-phase-commit", 9, 10_340_352, 123_558_401},
		{"lcr-async", 4, 42, 84},
		{"lcr-async", 13, 2_674_440, 17_383_860},
		{"lcr-async", 14, 9_694_845, 67_863_915},
		{"floodmax-async", 2, 5, 5},
		{"floodmax-async", 3, 349, 1_102},
		{"floodmax-async", 4, 1_074_163, 7_442_820},
	} {
		t.Run(fmt.Sprintf("%s/%d", want.algorithm, want.n), func(t *testing.T) {
			if want.states > 1_000_000 && !longRun {
				t.Skip("set RECOUNT_LONG for the searches of millions of states")
			}
			size := checktest.Holds(t, entry(t, want.algorithm), checktest.Sizes(want.n, want.n),
				checktest.UIDs(topology.Descending()), checktest.Reduce(explorer.ReduceNone)).Sizes[0]
			assert.Equal(t, want.states, size.States)
			assert.Equal(t, want.transitions, size.Transitions)
		})
	}
}

func states(result *explorer.Result) (counts []uint64) {
	for _, size := range result.Sizes {
		counts = append(counts, size.States)
	}
	return counts
}

func TestStateCountsFollowTheirClosedForms(t *testing.T) {
	plain := checktest.Reduce(explorer.ReduceNone)
	t.Run("two-phase-commit", func(t *testing.T) { // 6^n + 4^n + 2^n.
		assert.Equal(t, []uint64{12, 56, 288, 1568}, states(checktest.Holds(t, twophasecommit.Spec, upTo(4), plain)))
	})
	t.Run("lcr-async", func(t *testing.T) { // The Catalan number of n+1.
		result := checktest.Holds(t, entry(t, "lcr-async"), upTo(8), checktest.UIDs(topology.Descending()), plain)
		assert.Equal(t, []uint64{2, 5, 14, 42, 132, 429, 1430, 4862}, states(result))
	})
}
