package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmax"
	"github.com/recount-checker/recount/algorithms/franklin"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/peterson"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

const everything = ^uint64(0)

func sweepOf(t *testing.T, s spec.Spec, n, workers int) *sweep.Sweep {
	j, space := prepare(t, s, spec.Sizes(n, n))
	return sweep.New(j, space, workers)
}

func summary(c job.Costs) string { return fmt.Sprintf("%d/%d/%d", c.Min, c.Max, c.Total) }

func TestReferenceCostsOfSixNodes(t *testing.T) {
	for _, c := range []struct {
		algorithm        spec.Spec
		messages, rounds string
	}{
		{lcr.Spec, "11/21/1764", "6/6/720"},
		{hs.Spec, "54/68/7344", "20/20/2400"},
		{peterson.Spec, "18/30/3408", "8/14/1552"},
		{franklin.Spec, "24/36/4128", "7/11/1184"},
		{floodmax.Spec, "20/60/1121730", "1/5/72787"},
	} {
		for _, width := range []int{0, 4} {
			outcome, err := sweepOf(t, c.algorithm, 6, 2).Bundling(width).Range(t.Context(), 0, everything, -1)
			require.NoError(t, err)
			require.Equal(t, c.messages, summary(outcome.Messages), c.algorithm.Name())
			require.Equal(t, c.rounds, summary(outcome.Rounds), c.algorithm.Name())
		}
	}
}

// LCR's total over all rings is the unsigned Stirling number of the first kind c(n+1, 2), and the last ring, which
// descends, is the only worst one.
func TestLCROnTenNodesIsAllInBundles(t *testing.T) {
	for _, workers := range []int{1, 3} {
		s := sweepOf(t, lcr.Spec, 10, workers)
		outcome, err := s.Range(t.Context(), 0, everything, -1)
		require.NoError(t, err)
		require.Equal(t, "19/55/10628640", summary(outcome.Messages))
		require.EqualValues(t, 362880-1, outcome.Messages.Worst)
		require.EqualValues(t, 362880, s.Vouched()*s.Lanes(), "no bundle is taken twice")
	}
}

func TestAViolationInTheLastOfManyInstances(t *testing.T) {
	const n = 9
	almost := properties.MessageBound(func(properties.Facts) properties.Range { return properties.AtMost(n*(n+1)/2 - 1) })
	s := sweepOf(t, spec.Sync("almost", lcr.Algorithm{}, topology.Rings, almost), n, 2)
	for maxSteps, found := range map[int]bool{-1: true, n: true, n - 1: false} {
		outcome, err := s.Range(t.Context(), 0, everything, maxSteps)
		require.NoError(t, err)
		require.Equal(t, found, outcome.Finding != nil)
		if found {
			require.EqualValues(t, 40320-1, outcome.Finding.Instance)
		}
	}
}

func TestALargeNetworkTakesDirectCalls(t *testing.T) {
	const n = 100
	scope := spec.Sizes(n, n)
	scope.Instances.UIDs = topology.Descending()
	j, space := prepare(t, lcr.Spec, scope)
	outcome, err := sweep.New(j, space, 1).Range(t.Context(), 0, 1, -1)
	require.NoError(t, err)
	require.EqualValues(t, n*(n+1)/2, outcome.Messages.Max)

	j, space = prepare(t, lcr.Spec.Variant("forward-all"), scope)
	outcome, err = sweep.New(j, space, 1).Range(t.Context(), 0, 1, -1)
	require.NoError(t, err)
	require.Equal(t, n, outcome.Finding.Run.Len())
}

// meddled is LCR with a hook after each step.
type meddled struct {
	lcr.Algorithm
	hook func(*lcr.State, model.Coin)
}

func (m meddled) Step(s lcr.State, in model.Round[model.UID]) lcr.State {
	s = m.Algorithm.Step(s, in)
	m.hook(&s, in)
	return s
}

func meddle(hook func(*lcr.State, model.Coin)) spec.Spec {
	return spec.Sync("meddled", meddled{hook: hook}, topology.Rings, properties.Termination())
}

func TestAPanicComesWithTheFirstRunThatLeadsToIt(t *testing.T) {
	algorithm := meddle(func(s *lcr.State, _ model.Coin) {
		if s.UID == 1 && s.Send == 2 {
			panic("2 precedes 1")
		}
	})
	for _, workers := range []int{1, 8} {
		_, err := sweepOf(t, algorithm, 8, workers).Range(t.Context(), 0, everything, -1)
		fault, ok := errors.AsType[*job.UserError](err)
		require.True(t, ok)
		require.ErrorContains(t, err, "2 precedes 1")
		require.Equal(t, []model.UID{1, 3, 4, 5, 6, 7, 8, 2}, fault.System.Instance().UIDs)
		require.Len(t, fault.Run.Steps, 1)
	}
}

func TestACoinNeedsASearch(t *testing.T) {
	_, err := sweepOf(t, meddle(func(s *lcr.State, coin model.Coin) {
		if s.Send == 7 {
			s.Send -= model.UID(coin.Choose(2))
		}
	}), 8, 2).Range(t.Context(), 0, everything, -1)
	require.ErrorIs(t, err, job.ErrBranches)
}

func TestImpurityIsCaught(t *testing.T) {
	var calls atomic.Int64
	once := meddle(func(s *lcr.State, _ model.Coin) {
		if calls.Add(1) == 2 {
			s.Status = model.Follower
		}
	})
	_, err := sweepOf(t, once, 5, 1).Range(t.Context(), 0, everything, -1)
	require.ErrorContains(t, err, "Step is impure")
	require.ErrorAs(t, err, new(*kernel.ModelError))

	// Once the tables are complete, only the audit calls the algorithm.
	var mute atomic.Bool
	s := sweepOf(t, meddle(func(s *lcr.State, _ model.Coin) {
		if mute.Load() {
			s.Send = 0
		}
	}), 5, 1)
	_, err = s.Range(t.Context(), 0, everything, -1)
	require.NoError(t, err)
	mute.Store(true)
	_, err = s.Range(t.Context(), 0, everything, -1)
	require.ErrorContains(t, err, "impure")
}

func TestCancellingStopsAnEndlessSweep(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	outcome, err := sweepOf(t, meddle(func(s *lcr.State, _ model.Coin) {
		if s.Status == model.Leader {
			cancel(errors.New("enough"))
		}
	}), 20, 2).Range(ctx, 0, everything, -1)
	require.NoError(t, err)
	require.Equal(t, job.Outcome{Stopped: "enough", Depth: -1}, outcome)
}

// hoarder's nodes remember all that passes, so that hardly any local state comes twice.
type hoarder struct{}

type hoard struct {
	Digest mix
	Left   int
}

func (hoarder) Knows() model.Knowledge                 { return model.KnowsUID }
func (hoarder) Start(n model.Node) hoard               { return hoard{mix(n.UID()), 7} }
func (hoarder) Send(s hoard, _ model.Port) (mix, bool) { return s.Digest, s.Left > 0 }

func (hoarder) Step(s hoard, in model.Round[mix]) hoard {
	if got, arrived := in.From(0); arrived {
		return hoard{s.Digest.of(int(got >> 1)), s.Left - 1}
	}
	return s
}

func TestStatesThatNeverRepeatAreNotKept(t *testing.T) {
	s := sweepOf(t, spec.Sync("hoarder", hoarder{}, topology.Rings, properties.Termination()), 7, 1).Cramped(2000)
	outcome, err := s.Range(t.Context(), 0, everything, -1)
	require.NoError(t, err)
	require.Equal(t, "49/49/35280", summary(outcome.Messages))
	require.True(t, s.Direct())
}
