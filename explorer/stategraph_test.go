package explorer_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// hypercube has components that each switch on once: 2^n states and n·2^(n-1) transitions.
type hypercube struct{}

func (hypercube) Knows() model.Knowledge             { return model.KnowsNothing }
func (hypercube) StartShared(int, model.Coin) int    { return 0 }
func (hypercube) Start(model.Node) bool              { return false }
func (hypercube) SharedMoves(int, func(string, int)) {}

func (hypercube) Moves(on bool, count int, offer func(string, bool, int)) {
	if !on {
		offer("switch", true, count+1)
	}
}

func hypercubeGraph(ctx context.Context, t *testing.T, n int, details ...spec.Detail) (*counterexamples.Graph, error) {
	plan, err := spec.Machine("hypercube", hypercube{},
		properties.Invariant("not-two", properties.Shared(func(count int) bool { return count != 2 })),
		properties.OnChange("frozen", func(on bool) bool { return on }, func(bool, bool) error { return assert.AnError }),
	).With(details...).Plan(spec.Sizes(n, n))
	require.NoError(t, err)
	instance, err := plan.Instances.One(plan.Class, model.KnowsNothing, n)
	require.NoError(t, err)
	return explorer.StateGraph(ctx, plan, instance)
}

func TestStateGraphIsTheWholeSpace(t *testing.T) {
	graph, err := hypercubeGraph(t.Context(), t, 4)
	require.NoError(t, err)
	require.Len(t, graph.States, 16)
	require.Len(t, graph.Edges, 32)
	for _, state := range graph.States {
		count := string(state.State.Shared)
		assert.Equal(t, count == "0", state.Start)
		assert.Equal(t, count == "4", state.End)
		assert.Equal(t, count == "2", len(state.Violates) == 1)
	}
	for _, edge := range graph.Edges {
		assert.Equal(t, "false", string(graph.States[edge.From].State.Nodes[edge.Action.Node]))
		assert.Equal(t, "true", string(graph.States[edge.To].State.Nodes[edge.Action.Node]))
		assert.Equal(t, []string{"frozen"}, edge.Violates)
	}
}

func TestStateGraphStopsAtBoundsAndLimits(t *testing.T) {
	graph, err := hypercubeGraph(t.Context(), t, 2, spec.Bound("all off", func(on bool) bool { return !on }))
	require.NoError(t, err)
	require.Len(t, graph.States, 1)
	assert.True(t, graph.States[0].Cut)
	assert.False(t, graph.States[0].End)

	_, err = hypercubeGraph(t.Context(), t, 11)
	require.ErrorContains(t, err, "more than 2000 states")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = hypercubeGraph(cancelled, t, 2)
	require.ErrorIs(t, err, context.Canceled)
}
