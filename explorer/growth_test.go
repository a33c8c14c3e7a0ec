package explorer_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

const unreachable = math.MaxInt32

type route struct {
	Destination bool
	// Offers holds each neighbour's distance, by port.
	Offers   [2]int
	Distance int
}

// distanceVector has no split horizon, so it counts to infinity once the destination, UID 1, withdraws.
type distanceVector struct{}

func (distanceVector) Knows() model.Knowledge { return model.KnowsUID }

func (distanceVector) Start(n model.Outbox[int]) route {
	s := route{Destination: n.UID() == 1, Offers: [2]int{unreachable, unreachable}, Distance: unreachable}
	return s.announce(n)
}

func (distanceVector) Receive(s route, from model.Port, distance int, n model.Outbox[int]) route {
	s.Offers[from] = distance
	return s.announce(n)
}

func (distanceVector) Timer(s route) model.Timer {
	if s.Destination {
		return model.TimerWhenQuiet
	}
	return model.TimerOff
}

func (distanceVector) Timeout(s route, n model.Outbox[int]) route {
	s.Destination = false
	return s.announce(n)
}

func (s route) announce(n model.Outbox[int]) route {
	best := min(s.Offers[0]+1, s.Offers[1]+1, unreachable)
	if s.Destination {
		best = 0
	}
	if best != s.Distance {
		s.Distance = best
		n.Broadcast(best)
	}
	return s
}

// echoing adds one to what it hears, in lock-step.
type echoing struct{}

type echo struct{ Hops, Parity int }

func (echoing) Knows() model.Knowledge                { return model.KnowsUID }
func (echoing) Start(model.Node) echo                 { return echo{} }
func (echoing) Send(s echo, _ model.Port) (int, bool) { return s.Hops, true }

func (echoing) Step(s echo, in model.Round[int]) echo {
	heard, _ := in.From(0)
	return echo{heard + 1, 1 - s.Parity}
}

func neverNegative[S comparable](number func(S) int) properties.Property {
	return properties.Invariant("never-negative", properties.Every(func(s S) bool { return number(s) >= 0 }))
}

func TestAnInconclusiveCheckShowsWhatGrows(t *testing.T) {
	for field, s := range map[string]spec.Spec{
		"Distance": spec.Async("vector", distanceVector{}, topology.Cliques, neverNegative(func(s route) int { return s.Distance })),
		"Hops":     spec.Sync("echo", echoing{}, topology.Cliques, neverNegative(func(s echo) int { return s.Hops })),
	} {
		result, err := explorer.Check(t.Context(), s, explorer.Options{Scope: spec.Sizes(2, 3), MaxStates: 2000})
		require.NoError(t, err)
		require.Equal(t, explorer.Inconclusive, result.Verdict)
		require.NotNil(t, result.Growth, field)
		assert.Equal(t, field, result.Growth.Field)
		assert.Contains(t, result.Growth.Message, "the field "+field+" of the state of node")
		assert.Equal(t, 2, result.Growth.N)
		assert.Less(t, result.Growth.Steps, 40)
		replayed, err := counterexamples.Replay(s, result.Growth.Trace)
		require.NoError(t, err)
		assert.True(t, replayed.Reproduced, replayed.Explanation)
	}
}

func TestALargeFiniteModelIsNotSaidToGrow(t *testing.T) {
	result, err := explorer.Check(t.Context(), lcrasync.Spec,
		explorer.Options{Scope: spec.Sizes(8, 8), MaxStates: 100, Reduce: explorer.ReduceNone})
	require.NoError(t, err)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Nil(t, result.Growth)
}
