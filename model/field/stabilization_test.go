package field_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// made is a program from its three functions.
type made[X comparable] struct {
	clean     func(field.Node) X
	arbitrary func(field.Node, field.Chooser) X
	fire      func(field.Context[X]) X
}

func (p made[X]) Clean(n field.Node) X                           { return p.clean(n) }
func (p made[X]) Arbitrary(n field.Node, choose field.Chooser) X { return p.arbitrary(n, choose) }
func (p made[X]) Fire(c field.Context[X]) X                      { return p.fire(c) }

// digit is a program that starts at 0, and whose arbitrary exports go up to most.
func digit(most int, fire func(field.Context[int]) int) field.Program[int] {
	return made[int]{func(field.Node) int { return 0 }, func(_ field.Node, choose field.Chooser) int { return choose.Int(0, most) }, fire}
}

var (
	keeps  = digit(1, func(c field.Context[int]) int { return c.Self })
	resets = digit(1, func(field.Context[int]) int { return 0 })

	stabilizing = checktest.Properties("self-stabilizing")
	upToTwo     = checktest.Sizes(1, 2)
)

func allAre(value int) properties.Condition {
	return properties.Every(func(x int) bool { return x == value })
}

func onGraphs[X comparable](program field.Program[X], claims ...properties.Property) spec.Spec {
	return spec.Field("test", program, topology.Graphs, claims...)
}

func check(t *testing.T, s spec.Spec, most int, selected ...string) (*explorer.Result, error) {
	return explorer.Check(t.Context(), s, explorer.Options{Scope: spec.Scope{MinSize: 1, MaxSize: most, Properties: selected}})
}

func replays(t *testing.T, s spec.Spec, trace *counterexamples.Trace) {
	t.Helper()
	replayed, err := counterexamples.Replay(s, trace)
	require.NoError(t, err)
	assert.True(t, replayed.Reproduced, replayed.Explanation)
}

func TestSelfStabilizationMeansTheSameUnderAnyName(t *testing.T) {
	zero := properties.AtEnd("zero", allAre(0))
	recovers := properties.SelfStabilizing(zero).Named("recovers")
	checktest.Holds(t, onGraphs(keeps, zero), upToTwo)
	checktest.Holds(t, onGraphs(resets, recovers), upToTwo)
	checktest.Violates(t, onGraphs(keeps, zero).Offer(recovers), "recovers", upToTwo)
	claimed, err := check(t, onGraphs(keeps, recovers), 2)
	require.NoError(t, err)
	require.Equal(t, explorer.Violated, claimed.Verdict)
	replays(t, onGraphs(keeps, recovers), claimed.Counterexample.Trace)

	_, err = onGraphs(keeps, recovers).Plan(spec.Scope{Properties: []string{"recovers"}, Params: map[string]string{"start": "clean"}})
	require.ErrorContains(t, err, "recovers speaks of every start state")
	checktest.Holds(t, onGraphs(keeps, properties.Invariant("self-stabilizing", allAre(0))), upToTwo, stabilizing)
}

func TestARunFromACleanStartStillRefutesSelfStabilization(t *testing.T) {
	ends := properties.EndsIn("recovers", allAre(1))
	trace := checktest.Violates(t, onGraphs(keeps, ends), "recovers", upToTwo).Trace
	require.Equal(t, "clean", trace.Params["start"])
	replays(t, onGraphs(keeps, properties.SelfStabilizing(ends).Named("recovers")), trace)
}

func TestSelfStabilizationCoversBothSchedulers(t *testing.T) {
	for failing, program := range map[string]field.Program[int]{
		// Nodes that copy each other swap for ever if they fire together.
		"lock-step": digit(1, func(c field.Context[int]) int { return c.Neighbours[0].Export }),
		// Together they agree on 0 at once. In turn, each can keep overtaking the other.
		"fair": digit(3, func(c field.Context[int]) int {
			if other := c.Neighbours[0].Export; other != 0 && other == c.Self%3+1 {
				return other%3 + 1
			}
			return 0
		}),
	} {
		s, two := onGraphs(program, properties.Settles()), checktest.Sizes(2, 2)
		found := checktest.Violates(t, s, "self-stabilizing", two)
		assert.Equal(t, failing, found.Trace.Params["scheduler"])
		replays(t, s, found.Trace)
		other := map[string]string{"fair": "lock-step", "lock-step": "fair"}[failing]
		checktest.Holds(t, s, two, stabilizing, checktest.Param("scheduler", other))
		checktest.Holds(t, s.Default(spec.Scope{Params: map[string]string{"scheduler": other}}), two, stabilizing)
	}
}

func TestAGhostIsTriedAtEveryRank(t *testing.T) {
	// Each program drops every name but a neighbour's, and a ghost's of one rank.
	for rank, haunts := range map[string]func(name, least, most model.UID) bool{
		"below":   func(name, least, _ model.UID) bool { return name < least },
		"above":   func(name, _, most model.UID) bool { return name > most },
		"between": func(name, least, most model.UID) bool { return least < name && name < most },
		"nonzero": func(name, least, _ model.UID) bool { return 0 < name && name < least },
	} {
		program := made[model.UID]{
			field.Node.UID, func(_ field.Node, choose field.Chooser) model.UID { return choose.UID() },
			func(c field.Context[model.UID]) model.UID {
				if other := c.Neighbours[0].UID; haunts(c.Self, min(c.UID(), other), max(c.UID(), other)) {
					return c.Self
				}
				return c.UID()
			},
		}
		live := properties.AtEnd("live", properties.Nodes(func(name model.UID) model.UID { return name },
			func(w properties.World[model.UID]) error {
				for name := range w.Counts() {
					if !slices.Contains(w.Instance().UIDs, name) {
						return errors.New("a node names a ghost")
					}
				}
				return nil
			}))
		t.Run(rank, func(t *testing.T) {
			checktest.Holds(t, onGraphs(program, live), checktest.Sizes(2, 2))
			checktest.Violates(t, onGraphs(program, live), "self-stabilizing", checktest.Sizes(2, 2))
		})
	}
}

func TestStartsMustIncludeWhatIsReached(t *testing.T) {
	type export struct{ Value, Memory int }
	forgetful := made[export]{
		func(field.Node) export { return export{} },
		func(_ field.Node, choose field.Chooser) export { return export{Value: choose.Int(0, 1)} },
		func(c field.Context[export]) export { return export{Memory: max(c.Self.Value, c.Self.Memory)} },
	}
	s := onGraphs(forgetful, properties.Settles())
	_, err := check(t, s, 2, "self-stabilizing")
	require.ErrorAs(t, err, new(*explorer.ModelError))
	require.ErrorContains(t, err, `node 1 can come to export {"Value":0,"Memory":1}, which Arbitrary never returns`)
	checktest.Holds(t, s, upToTwo)

	// A clean export that Arbitrary lacks is a start too. Here it only does harm beside one that is not clean.
	lacksClean := made[int]{
		func(field.Node) int { return 0 }, func(field.Node, field.Chooser) int { return 1 },
		func(c field.Context[int]) int {
			if c.Self == 0 && c.Neighbours[0].Export == 1 {
				return 0
			}
			return 1
		},
	}
	mixed := onGraphs(lacksClean, properties.AtEnd("one", allAre(1)))
	found := checktest.Violates(t, mixed, "self-stabilizing", checktest.Sizes(2, 2), checktest.Param("scheduler", "lock-step"))
	assert.Zero(t, found.Steps)
	replays(t, mixed, found.Trace)
}

func TestCandidacyStartsFromEveryStrength(t *testing.T) {
	for _, strength := range []func(field.Node) int{
		func(n field.Node) int { return -n.Degree() }, func(n field.Node) int { return -10 * n.Rank() },
	} {
		s := onGraphs(field.ElectLeaders(model.Unit, field.Hops, field.Candidacy(strength)), properties.Settles())
		checktest.Holds(t, s, stabilizing, checktest.Topology(topology.Line), checktest.UIDs(topology.Ascending()),
			checktest.Sizes(3, 3), checktest.Param("scheduler", "lock-step"))
	}
}

func TestSelfStabilizationKeepsEveryClaimAboutTheLimit(t *testing.T) {
	for _, claim := range []properties.Property{
		properties.EventuallyAlways("zero", allAre(0)), properties.AlwaysEventually("zero", allAre(0)),
	} {
		checktest.Violates(t, onGraphs(keeps, properties.Settles(), claim), "self-stabilizing", upToTwo)
		checktest.Holds(t, onGraphs(resets, properties.Settles(), claim), upToTwo, stabilizing)
	}

	// 0 and 1 alternate for ever, and 2 and 3 each stay or fall into that.
	blinks := func(stuck int) field.Program[int] {
		return digit(3, func(c field.Context[int]) int {
			if c.Self == stuck {
				return stuck
			}
			return 1 - min(c.Self, 1)
		})
	}
	low := properties.EventuallyAlways("low", properties.Every(func(x int) bool { return x < 3 }))
	recurs := properties.AlwaysEventually("recurs", properties.Some(func(x int) bool { return x == 0 || x == 3 }))
	for stuck, violated := range map[int]string{-1: "", 2: "recurs", 3: "self-stabilizing"} {
		s := onGraphs(blinks(stuck), low, recurs)
		result, err := check(t, s, 1, "self-stabilizing")
		require.NoError(t, err)
		if violated == "" {
			assert.Equal(t, explorer.Holds, result.Verdict)
			continue
		}
		require.Equal(t, explorer.Violated, result.Verdict)
		assert.Equal(t, violated, result.Counterexample.Property)
		replays(t, s, result.Counterexample.Trace)
	}
	checktest.Violates(t, onGraphs(blinks(-1), properties.Settles(), low), "self-stabilizing", upToTwo)
}

func TestAPremiseThatNoFixedPointMeetsMakesSelfStabilizationVacuous(t *testing.T) {
	given := func(name string, value int) properties.Property {
		return properties.AtEnd(name, allAre(value)).Given(allAre(value))
	}
	for _, c := range []struct {
		program field.Program[int]
		claims  []properties.Property
		want    explorer.Verdict
	}{
		{resets, []properties.Property{given("a", 0)}, explorer.Holds},
		{resets, []properties.Property{given("a", 1)}, explorer.Inconclusive},
		{resets, []properties.Property{given("a", 0), given("b", 1)}, explorer.Inconclusive},
		{resets, []properties.Property{given("a", 1), given("b", 0)}, explorer.Inconclusive},
		{keeps, []properties.Property{given("a", 0), given("b", 1)}, explorer.Holds},
	} {
		result, err := check(t, onGraphs(c.program, c.claims...), 2, "self-stabilizing")
		require.NoError(t, err)
		if assert.Equal(t, c.want, result.Verdict, result.Reason); c.want != explorer.Holds {
			assert.Contains(t, result.Reason, "vacuous")
		}
	}
	s := onGraphs(keeps, given("a", 0), properties.AtEnd("b", allAre(0)).Given(allAre(1)))
	replays(t, s, checktest.Violates(t, s, "self-stabilizing", upToTwo).Trace)
}

func TestCountShowsANodeCountedTwice(t *testing.T) {
	type export struct {
		Distance model.Distance
		Count    int
	}
	// Every neighbour that is further from the root is taken for a child, which goes wrong on a ring of four.
	program := firing[export](func(c field.Context[export]) (next export) {
		next.Distance, _ = field.Gradient(c, func(e export) model.Distance { return e.Distance }, c.Rank() == 1, c.Horizon())
		next.Count = field.Count(c, func(e export) (model.UID, int) {
			if e.Distance > next.Distance {
				return c.UID(), e.Count
			}
			return 0, 0
		})
		return next
	})
	counted := properties.AtEnd("counted", properties.Nodes(func(e export) export { return e }, func(w properties.World[export]) error {
		if w.Count(export{Count: w.Size()}) != 1 {
			return errors.New("the root does not hold n")
		}
		return nil
	}))
	unweighted := checktest.Scope(spec.Scope{Instances: topology.Selection{Weights: topology.UnitWeights}})
	assert.Equal(t, 4, checktest.Violates(t, onGraphs(program, counted), "counted", unweighted).N)
}
