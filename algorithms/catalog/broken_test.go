package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// smallest is each variant's least counterexample, which a bare check must find. Where uids is set, the instance is the
// first of that size and length.
var smallest = []struct {
	variant, property string
	n, steps, faults  int
	uids              []model.UID
}{
	{"lcr/forward-all", "unique-leader", 2, 2, 0, []model.UID{1, 2}},
	{"lcr/never-clears", "termination", 1, 2, 0, nil},
	{"lcr-halting/leader-obeys-report", "leader-stable", 1, 2, 0, nil},
	{"lcr-halting/relays-only", "all-decide", 2, 4, 0, nil},
	{"hs/one-sided-relay", "leader-elected", 3, 6, 0, []model.UID{1, 2, 3}},
	{"hs/either-reply", "phase-survivors", 3, 2, 0, []model.UID{1, 2, 3}},
	{"hs/as-transcribed", "phase-survivors", 3, 2, 0, []model.UID{1, 2, 3}},
	{"hs-halting/halts-at-once", "all-decide", 3, 10, 0, nil},
	{"hs-halting/leader-obeys-report", "leader-stable", 1, 2, 0, nil},
	{"timeslice/phase-never-advances", "leader-elected", 1, 0, 0, []model.UID{2}},
	{"timeslice/one-round-phases", "unique-leader", 3, 2, 0, []model.UID{1, 3, 2}},
	{"variable-speeds/byte-timer", "leader-elected", 1, 0, 0, []model.UID{8}},
	{"variable-speeds/any-token-elects", "min-uid-elected", 2, 2, 0, nil},
	{"peterson/keeps-own-tid", "maximum-survives", 2, 4, 0, nil},
	{"peterson/looks-back-only", "message-bound", 3, 8, 0, nil},
	{"franklin/no-queue", "leader-elected", 8, 5, 0, []model.UID{1, 2, 3, 5, 4, 8, 6, 7}},
	{"franklin/assumes-orientation", "leader-elected", 3, 1, 0, nil},
	{"itai-rodeh/ignores-ties", "unique-leader", 2, 2, 0, nil},
	{"itai-rodeh/yields-on-tie", "candidate-remains", 2, 2, 0, nil},
	{"itai-rodeh/draws-once", "elects-almost-surely", 2, 2, 0, nil},
	{"floodmax/one-round-short", "unique-leader", 2, 0, 0, nil},
	{"opt-floodmax/stops-when-quiet", "unique-leader", 3, 1, 0, nil},
	{"bfs/reparent", "spanning-tree", 3, 2, 0, nil},
	{"bfs/root-defers", "spanning-tree", 2, 2, 0, nil},
	{"bfs-children/reports-at-once", "root-finishes-last", 3, 2, 0, nil},
	{"bfs-children/adopts-searchers", "child-pointers", 3, 3, 0, nil},
	{"bfs-children/assumes-two-way", "spanning-tree", 3, 2, 0, nil},
	{"bfs-election/reports-own-uid", "unique-leader", 3, 4, 0, nil},
	{"bfs-election/halts-on-deciding", "leader-elected", 3, 3, 0, nil},
	{"bellman-ford/one-round-short", "spanning-tree", 2, 0, 0, nil},
	{"bellman-ford/first-offer-stays", "shortest-paths", 4, 3, 0, nil},
	{"ghs/every-exit-connects", "safe-edges", 4, 24, 0, nil},
	{"ghs/ignores-weights", "safe-edges", 3, 8, 0, nil},
	{"ghs/ignores-ties", "safe-edges", 3, 8, 0, nil},
	{"lcr-async/forward-all", "max-uid-elected", 2, 3, 0, nil},
	{"lcr-async/leader-forwards", "termination", 1, 2, 0, nil},
	{"lcr-async/lossy-links", "leader-elected", 1, 1, 1, nil},
	{"hs-async/stale-reply", "phase-survivors", 3, 17, 0, nil},
	{"hs-async/forgets-reply", "leader-elected", 2, 6, 0, nil},
	{"floodmax-async/no-relay", "agreement", 3, 4, 0, nil},
	{"echo/counts-echoes-only", "no-deadlock", 3, 4, 0, nil},
	{"echo/explores-parent", "root-finishes-last", 3, 2, 0, nil},
	{"ghs-async/answers-early", "leader-elected", 3, 12, 0, nil},
	{"ghs-async/drops-early", "leader-elected", 3, 7, 0, nil},
	{"bully/short-timeout", "unique-leader", 2, 1, 0, nil},
	{"bully/never-suspects", "eventually-leader", 2, 2, 1, nil},
	{"raft-election/forgets-vote", "one-leader-per-term", 3, 7, 1, nil},
	{"raft-election/stale-votes", "one-leader-per-term", 3, 7, 0, nil},
	{"paxos/ignores-accepted", "agreement", 2, 10, 0, nil},
	{"paxos/accepts-without-promising", "chosen-value-kept", 3, 8, 0, nil},
	{"paxos/forgets-promise", "agreement", 3, 11, 1, nil},
	{"two-phase-commit/impatient", "agreement", 1, 5, 0, nil},
	{"two-phase-commit/counts-repeats", "agreement", 2, 6, 0, nil},
	{"majority-vote/half-suffices", "agreement", 2, 4, 0, nil},
	{"majority-vote/changes-vote", "agreement", 2, 6, 0, nil},
}

func TestEveryVariantHasItsSmallestCounterexample(t *testing.T) {
	var listed []string
	for _, want := range smallest {
		listed = append(listed, want.variant)
		t.Run(want.variant, func(t *testing.T) {
			broken := entry(t, want.variant)
			assert.Equal(t, want.property, planOf(t, broken, spec.Scope{}).Violates)
			// A reduced search need not find the shortest run, but must blame the same property at the same size.
			for _, reduce := range []explorer.Reduction{explorer.ReduceNone, explorer.ReduceAuto} {
				result, err := explorer.Check(t.Context(), broken, explorer.Options{Reduce: reduce})
				require.NoError(t, err)
				require.Equal(t, explorer.Violated, result.Verdict, result.Reason)
				got := result.Counterexample
				assert.Equal(t, []any{want.property, want.n, want.faults}, []any{got.Property, got.N, got.Faults}, reduce)
				if len(result.Reductions) == 0 {
					assert.Equal(t, want.steps, got.Steps)
				}
				if want.uids != nil {
					assert.Equal(t, want.uids, got.Trace.UIDs)
				}
				replayed, err := counterexamples.Replay(broken, got.Trace)
				require.NoError(t, err)
				assert.True(t, replayed.Reproduced, replayed.Explanation)
			}
		})
	}
	assert.ElementsMatch(t, variantsOf(t, taught), listed)
}

func variantsOf(t *testing.T, algorithms []string) (names []string) {
	t.Helper()
	for _, name := range algorithms {
		for _, variant := range entry(t, name).Variants() {
			names = append(names, variant.Name())
		}
	}
	return names
}

func TestEachWiderScopeExposesAFlawThatNoOtherDoes(t *testing.T) {
	narrow := topology.Selection{
		UIDs: topology.AllOrders(), Ports: topology.FixedPorts, Root: topology.LeastRoot, Weights: topology.UnitWeights,
	}
	wider := map[string]topology.Selection{
		"uids": {UIDs: topology.UpTo(5)}, "ports": {Ports: topology.AllPorts},
		"root": {Root: topology.AllRoots}, "weights": {Weights: topology.AllWeights},
	}
	for _, c := range []struct{ variant, property, needs string }{
		{"timeslice/phase-never-advances", "leader-elected", "uids"},
		{"franklin/assumes-orientation", "leader-elected", "ports"},
		{"bfs/root-defers", "spanning-tree", "root"},
		{"bellman-ford/first-offer-stays", "shortest-paths", "weights"},
		{"ghs/ignores-weights", "minimum-spanning-tree", "weights"},
	} {
		t.Run(c.variant, func(t *testing.T) {
			broken, sizes := entry(t, c.variant), checktest.Sizes(1, 4)
			checktest.Holds(t, broken, on(narrow), sizes)
			for flag, selection := range wider {
				if scope := on(selection.Or(narrow)); flag == c.needs {
					checktest.Violates(t, broken, c.property, scope, sizes)
				} else {
					checktest.Holds(t, broken, scope, checktest.Sizes(1, 3))
				}
			}
		})
	}
}

func TestWastefulHSBreaksTheMessageBoundOnlyOnLargeSortedRings(t *testing.T) {
	for _, c := range []struct {
		variant string
		n       int
		message string
	}{
		{"hs/either-reply", 21, "the run takes 1023 messages, above the bound of 1008"},
		{"hs/as-transcribed", 16, "the run takes 647 messages, above the bound of 640"},
	} {
		t.Run(c.variant, func(t *testing.T) {
			broken := entry(t, c.variant)
			got := checktest.Violates(t, broken, "message-bound", checktest.UIDs(topology.Ascending()), checktest.Sizes(1, 32))
			assert.Equal(t, c.n, got.N)
			assert.Equal(t, c.message, got.Message)
			checktest.Holds(t, broken, checktest.Sizes(1, 6),
				checktest.Properties("unique-leader", "leader-elected", "max-uid-elected"))
		})
	}
}
