package properties_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// gossip collects UIDs for three rounds, and keeps whatever else its hooks work out.
type gossip struct {
	knows model.Knowledge
	start func(model.Node) int
	hear  func(own, heard model.UID) bool
	quiet func(own model.UID) bool
}

type gossipState struct {
	Own, Best, Least model.UID
	Heard            model.Set[model.UID]
	Round, Note      int
}

func (g gossip) Knows() model.Knowledge { return g.knows | model.KnowsUID }

func (g gossip) Start(n model.Node) gossipState {
	s := gossipState{Own: n.UID(), Best: n.UID(), Least: math.MaxInt}
	if g.start != nil {
		s.Note = g.start(n)
	}
	return s
}

func (g gossip) Send(s gossipState, out model.Port) (model.UID, bool) {
	if g.quiet != nil && g.quiet(s.Own) {
		return 0, false
	}
	return s.Best, s.Round < 3 && (out == 0 || s.Round > 0)
}

func (g gossip) Step(s gossipState, in model.Round[model.UID]) gossipState {
	for _, uid := range in.All() {
		s.Best, s.Least, s.Heard = max(s.Best, uid), min(s.Least, uid), s.Heard.With(uid)
		if g.hear != nil && g.hear(s.Own, uid) {
			s.Note++
		}
	}
	s.Round = min(s.Round+1, 3)
	return s
}

// firstBreach judges a relation on every run of every instance, and returns the first violation.
func firstBreach(
	t *testing.T, p properties.Property, g gossip, on topology.Selection, n int, faults model.Faults,
) *judge.Violation {
	t.Helper()
	program, err := kernel.NewSync(g)
	require.NoError(t, err)
	space, err := on.Space(topology.Digraphs, g.Knows(), n)
	require.NoError(t, err)
	claim := p.Claim()
	var walk func(*kernel.System, *kernel.State, []kernel.Step) *judge.Violation
	walk = func(sys *kernel.System, from *kernel.State, steps []kernel.Step) *judge.Violation {
		ended := true
		for step, err := range sys.Successors(from) {
			require.NoError(t, err)
			if found := walk(sys, step.State, append(steps, step)); found != nil {
				return found
			}
			ended = false
		}
		if !ended {
			return nil
		}
		found, err := claim.Judge(sys, kernel.Run{Steps: steps})
		require.NoError(t, err)
		return found
	}
	for _, instance := range space.Range(0, math.MaxUint64) {
		sys, err := kernel.NewSystem(program, instance, model.Setting{Faults: faults})
		require.NoError(t, err)
		if found := walk(sys, nil, nil); found != nil {
			return found
		}
	}
	return nil
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// wellInformed reads everything but addresses.
var wellInformed = gossip{
	knows: model.KnowsRoot | model.KnowsWeights | model.KnowsNeighbourUIDs,
	start: func(n model.Node) int {
		return int(n.Weight(0)) + flag(n.IsRoot()) + 2*flag(n.NeighbourUID(0) > n.UID())
	},
	hear: func(own, heard model.UID) bool { return heard < own },
}

func TestSymmetryHoldsOfDeterministicAlgorithms(t *testing.T) {
	symmetry, periodic := properties.Symmetry(), topology.Exactly(1, 2, 1, 2)
	for _, on := range []topology.Selection{
		{Family: topology.Biring, UIDs: periodic, Ports: topology.AllPorts, Root: topology.AllRoots},
		{Family: topology.Line, UIDs: topology.Identical(), Weights: topology.TiedWeights},
		{Family: topology.StronglyConnected, UIDs: topology.Identical()},
		{Family: topology.Connected, UIDs: periodic},
	} {
		require.Nil(t, firstBreach(t, symmetry, gossip{}, on, 4, model.Faults{}))
		require.Nil(t, firstBreach(t, symmetry, wellInformed, on, 4, model.Faults{}))
	}
	ring := topology.Selection{Family: topology.Biring, UIDs: periodic}
	require.Nil(t, firstBreach(t, symmetry, gossip{}, ring, 4, model.Faults{Loss: 1, Crash: 1}))
}

func TestSymmetryCatchesAddressesAndCoins(t *testing.T) {
	for _, broken := range []gossip{
		{knows: model.KnowsIDs, start: func(n model.Node) int { return int(n.ID()) }},
		{start: func(n model.Node) int { return n.Choose(2) }},
	} {
		ring := topology.Selection{Family: topology.Ring, UIDs: topology.Exactly(1, 2, 1, 2)}
		found := firstBreach(t, properties.Symmetry(), broken, ring, 4, model.Faults{})
		require.NotNil(t, found)
		require.Zero(t, found.Step)
		require.Equal(t, 2, found.Nodes[1]-found.Nodes[0])
	}
}

func TestSymmetryIsVacuousOnDistinctUIDs(t *testing.T) {
	program, err := kernel.NewSync(gossip{})
	require.NoError(t, err)
	for uids, want := range map[topology.UIDs]bool{topology.Ascending(): false, topology.Exactly(1, 2, 1): true} {
		ring, err := topology.Selection{UIDs: uids}.One(topology.Rings, model.KnowsUID, 3)
		require.NoError(t, err)
		sys, err := kernel.NewSystem(program, ring, model.Setting{})
		require.NoError(t, err)
		start, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
		require.NoError(t, err)
		claim := properties.Symmetry().Claim()
		exercised, err := claim.Exercised(sys, kernel.Run{Steps: []kernel.Step{start}})
		require.NoError(t, err)
		require.Equal(t, want, exercised)
	}
}

func TestComparisonBasedHoldsOfAlgorithmsThatOnlyCompare(t *testing.T) {
	comparing := properties.ComparisonBased()
	for n, on := range map[int]topology.Selection{
		3:  {Family: topology.StronglyConnected, UIDs: topology.Spare(1)},
		4:  {Family: topology.Connected},
		5:  {Family: topology.Biring},
		6:  {Family: topology.Biring, UIDs: topology.Exactly(4, 9, 4, 9, 2, 9), Ports: topology.AllPorts},
		16: {Family: topology.Ring, UIDs: topology.BitReversal()},
	} {
		require.Nil(t, firstBreach(t, comparing, gossip{}, on, n, model.Faults{}))
		require.Nil(t, firstBreach(t, comparing, wellInformed, on, n, model.Faults{}))
	}
	tossing := gossip{start: func(n model.Node) int { return n.Choose(2) }}
	ring := topology.Selection{Family: topology.Ring}
	require.Nil(t, firstBreach(t, comparing, tossing, ring, 3, model.Faults{Loss: 1}))
}

func TestComparisonBasedCatchesArithmeticOnUIDs(t *testing.T) {
	for name, c := range map[string]struct {
		broken  gossip
		uids    topology.UIDs
		step    int
		message string
	}{
		"parity, in one run": {
			gossip{start: func(n model.Node) int { return int(n.UID() % 2) }},
			topology.Ascending(), 0, "within distance 0",
		},
		"gaps, in one run": {
			gossip{hear: func(own, heard model.UID) bool { return own == heard+1 }},
			topology.Exactly(1, 2, 4), 1, "within distance 1",
		},
		"gaps, between runs": {
			gossip{hear: func(own, heard model.UID) bool { return own == heard+1 }},
			topology.Ascending(), 1, "on UIDs 1000003,4000012,9000027",
		},
		"a threshold": {
			gossip{start: func(n model.Node) int { return flag(n.UID() > 3) }}, topology.Ascending(), 0, "on UIDs 2,3,4",
		},
		"silence on the first link": {
			gossip{quiet: func(own model.UID) bool { return own == 1000003 }},
			topology.Ascending(), 1, "the messages do not correspond",
		},
		"a table by UID": {
			gossip{start: func(n model.Node) int { return make([]int, 10)[n.UID()] }},
			topology.Ascending(), 0, "out of range",
		},
	} {
		ring := topology.Selection{Family: topology.Ring, UIDs: c.uids}
		found := firstBreach(t, properties.ComparisonBased(), c.broken, ring, 3, model.Faults{})
		require.NotNil(t, found, name)
		require.Equal(t, c.step, found.Step, name)
		require.Contains(t, found.Message, c.message, name)
	}
}
