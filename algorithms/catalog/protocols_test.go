package catalog_test

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

var deep = flag.Bool("deep", false, "also run the checks that take seconds each, which CI has no time for")

// protocols lists the entries whose defaults are left to check --all.
var protocols = []string{
	"abd", "floodset", "chandy-lamport", "ricart-agrawala", "maekawa", "raft", "raft-membership", "viewstamped", "chord", "zyzzyva",
	"bracha", "phase-king", "herman", "israeli-jalfon", "alternating-bit",
}

var always = true

// leastOfProtocols is each variant's least counterexample, and when it is tested. A hunt need not find the
// shortest, so it has no steps.
var leastOfProtocols = []struct {
	variant, property string
	n, steps, faults  int
	when              *bool
}{
	{"abd/no-write-back", "linearizable", 3, 18, 0, &always},
	{"floodset/one-round-short", "agreement", 4, 2, 2, &always},
	{"floodset/silence-is-zero", "validity", 2, 3, 1, &always},
	{"chandy-lamport/unordered-links", "consistent-snapshot", 2, 4, 0, &always},
	{"chandy-lamport/ignores-channels", "consistent-snapshot", 2, 5, 0, &always},
	{"chandy-lamport/no-relay", "snapshot-completes", 2, 2, 0, &longRun},
	{"ricart-agrawala/yields-on-tie", "mutual-exclusion", 2, 6, 0, &always},
	{"ricart-agrawala/defers-on-tie", "no-starvation", 2, 4, 0, &always},
	{"maekawa/no-inquiry", "no-deadlock", 3, 6, 0, &always},
	{"maekawa/keeps-relinquished", "mutual-exclusion", 3, 11, 0, &longRun},
	{"maekawa/as-published", "no-deadlock", 4, 14, 0, &longRun},
	{"raft/forgets-vote", "election-safety", 3, 7, 1, &always},
	{"raft/obeys-old-leader", "leader-append-only", 3, 10, 0, &longRun},
	{"raft/keeps-conflicts", "log-matching", 3, 13, 0, &longRun},
	{"raft/applies-early", "state-machine-safety", 3, 8, 0, &longRun},
	{"raft/commits-old-term", "leader-completeness", 3, 27, 0, deep},
	{"raft-membership/as-in-thesis", "leader-completeness", 4, 22, 0, deep},
	{"viewstamped/diskless-recovery", "no-lost-operation", 3, 0, 2, deep},
	{"viewstamped/starts-view-twice", "no-lost-operation", 3, 14, 1, deep},
	{"chord/as-published", "one-ordered-ring", 2, 5, 0, &always},
	{"zyzzyva/as-published", "agreement", 4, 0, 1, deep},
	{"bracha/half-echo", "agreement", 4, 6, 1, deep},
	{"bracha/never-joins", "totality", 4, 13, 1, deep},
	{"bracha/waits-for-all", "validity", 4, 8, 1, deep},
	{"phase-king/one-phase-short", "agreement", 5, 2, 1, deep},
	{"phase-king/always-obeys", "validity", 5, 4, 1, deep},
	{"herman/no-coin", "self-stabilizing", 3, 2, 0, &always},
	{"israeli-jalfon/one-way", "self-stabilizing", 3, 8, 0, &always},
	{"israeli-jalfon/annihilates", "token-remains", 2, 2, 0, &always},
	{"alternating-bit/sends-once", "progress", 1, 2, 0, &always},
	{"alternating-bit/trusts-any-ack", "in-order", 1, 7, 0, &always},
}

func TestEveryProtocolsVariantHasItsLeastCounterexample(t *testing.T) {
	var listed []string
	for _, want := range leastOfProtocols {
		listed = append(listed, want.variant)
		t.Run(want.variant, func(t *testing.T) {
			broken := entry(t, want.variant)
			plan := planOf(t, broken, spec.Scope{})
			require.Equal(t, want.property, plan.Violates)
			if !*want.when {
				t.Skip("set RECOUNT_LONG, and -deep")
			}
			refute := checktest.Violates
			if plan.Hunted {
				refute = checktest.ViolatesOnHunt
			}
			got := refute(t, broken, want.property)
			assert.Equal(t, []int{want.n, want.faults}, []int{got.N, got.Faults})
			if want.when == deep { // Under partial order, a long run may keep a step that it does not need.
				assert.GreaterOrEqual(t, got.Steps, want.steps)
			} else {
				assert.Equal(t, want.steps, got.Steps)
			}
		})
	}
	assert.ElementsMatch(t, variantsOf(t, protocols), listed)
}

func TestRepairsHoldWhereTheOriginalsFail(t *testing.T) {
	if !*deep {
		t.Skip("set -deep")
	}
	for _, variant := range []string{
		"raft/commits-old-term", "paxos/accepts-without-promising", "chord/as-published", "maekawa/no-inquiry", "maekawa/as-published",
		"viewstamped/diskless-recovery", "viewstamped/starts-view-twice",
	} {
		t.Run(variant, func(t *testing.T) {
			plan := planOf(t, entry(t, variant), spec.Scope{})
			scope := spec.Scope{MinSize: plan.Sizes[0], MaxSize: slices.Max(plan.Sizes), Setting: plan.Setting, Params: map[string]string{}}
			for _, param := range plan.Params {
				scope.Params[param.Name] = param.Value
			}
			for _, claim := range plan.Claims {
				scope.Properties = append(scope.Properties, claim.Name)
			}
			checktest.Holds(t, entry(t, path.Dir(variant)), checktest.Scope(scope))
		})
	}
}

// budgets replaces the whole scope, so it comes before other options.
func budgets(b model.Budgets) checktest.Option {
	return checktest.Scope(spec.Scope{Setting: model.Setting{Budgets: b}})
}

func TestProtocolsExplainThemselves(t *testing.T) {
	for _, name := range protocols {
		plan := planOf(t, entry(t, name), spec.Scope{})
		assert.Contains(t, plan.Description, "Source: ", name)
		for _, claim := range append(plan.Claims, plan.Unselected...) {
			assert.NotEmpty(t, claim.Statement, "%s: %s", name, claim.Name)
		}
	}
}

// The survivors of f crashes need min(f+1, n-1) rounds (Lynch, section 6.7).
func TestFloodSetTakesAsManyRoundsAsItMust(t *testing.T) {
	for n, rounds := range map[int]int{2: 1, 3: 2, 4: 3, 5: 3} {
		t.Run(fmt.Sprint("floodset/", n), func(t *testing.T) {
			if n == 5 {
				onlyInLongRuns(t)
			}
			scope := options{checktest.Sizes(n, n), checktest.Faults(model.Faults{Crash: 2})}
			checktest.Holds(t, entry(t, "floodset"), append(scope, checktest.Param("rounds", strconv.Itoa(rounds)))...)
			for fewer := range rounds {
				checktest.Violates(t, entry(t, "floodset"), "agreement", append(scope, checktest.Param("rounds", strconv.Itoa(fewer)))...)
			}
		})
	}
}

// alternator enters only with the turn, and hands that over as it leaves.
type alternator struct{ MustAsk, Turn, Waiting, Inside bool }

func (a *alternator) Receive(model.Context, model.NodeID, any) { a.Turn = true }

func (a *alternator) Events(on model.Events) {
	declare := on.Optional
	if a.MustAsk {
		declare = on.Fair
	}
	declare("ask", !a.Waiting && !a.Inside, func(model.Context) { a.Waiting = true })
	on.Fair("enter", a.Waiting && a.Turn, func(model.Context) { a.Waiting, a.Inside = false, true })
	on.Fair("leave", a.Inside, func(ctx model.Context) {
		a.Inside, a.Turn = false, false
		ctx.Send(ctx.Peers()[0], "turn")
	})
}

func TestStrictAlternationStarvesOnceAskingIsOptional(t *testing.T) {
	alternation := func(mustAsk bool) spec.Spec {
		inside := func(a *alternator) bool { return a.Inside }
		return spec.Actors("alternation", spec.Role("process", 2, func(ctx model.Context) *alternator {
			return &alternator{MustAsk: mustAsk, Turn: ctx.Index() == 0}
		})).Claim(properties.MutualExclusion(inside), properties.NoStarvation(func(a *alternator) bool { return a.Waiting }, inside))
	}
	checktest.Holds(t, alternation(true))
	assert.Equal(t, 1, checktest.Violates(t, alternation(false), "no-starvation").Steps, "the second asks, and the first never does")
}

// With a log of one entry, Figure 8 takes three servers and four terms: the entry's, its rival's, its commit and its loss.
func TestFigure8NeedsFourTerms(t *testing.T) {
	onlyInLongRuns(t)
	checktest.Holds(t, entry(t, "raft/commits-old-term"), budgets(model.Budgets{"timeout": 3}), checktest.Param("terms", "3"))
}

func TestOnlyFailuresBreakThePublishedChord(t *testing.T) {
	onlyInLongRuns(t)
	published := entry(t, "chord/as-published")
	checktest.Holds(t, published, budgets(model.Budgets{"fail": 0}), checktest.Sizes(2, 2))
	for _, property := range []string{"connected-appendages", "becomes-ideal"} {
		checktest.Violates(t, published, property, checktest.Sizes(2, 2))
		checktest.Holds(t, entry(t, "chord"), checktest.Properties(property))
	}
}

func TestVotingSetsStarveWithoutInquiries(t *testing.T) {
	checktest.Violates(t, entry(t, "maekawa/no-inquiry"), "no-starvation", budgets(model.Budgets{"request": 3}))
	checktest.Holds(t, entry(t, "maekawa"), checktest.Properties("no-starvation"), budgets(model.Budgets{"request": 3}))
}
