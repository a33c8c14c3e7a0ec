package bfs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/explorer/internal/store/offheap"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// dials is a machine whose components each turn a dial, so that n of them up to k have (k+1)^n states.
type dials struct{ turn func(dial) (dial, bool) }

type dial struct {
	Even  bool
	Clock int
}

func (dials) Knows() model.Knowledge               { return model.KnowsNothing }
func (dials) StartShared(int, model.Coin) bool     { return false }
func (dials) Start(model.Node) dial                { return dial{Even: true} }
func (dials) SharedMoves(bool, func(string, bool)) {}
func (d dials) Moves(s dial, shared bool, offer func(string, dial, bool)) {
	if next, turns := d.turn(s); turns {
		offer("turn", next, shared)
	}
}

func upTo(last int) dials {
	return dials{func(s dial) (dial, bool) { return dial{!s.Even, s.Clock + 1}, s.Clock < last }}
}

func clock(s dial) int { return s.Clock }

func sumBelow(limit int) properties.Property {
	return properties.Invariant("sum", properties.Nodes(clock, func(w properties.World[int]) error {
		sum := 0
		for value, count := range w.Counts() {
			sum += value * count
		}
		if sum >= limit {
			return errors.New("too much")
		}
		return nil
	}))
}

func machine(t *testing.T, d dials, n int, claims ...properties.Property) job.Search {
	if claims == nil {
		claims = append(claims, properties.Invariant("any", properties.Shared(func(bool) bool { return true })))
	}
	return requestFor(t, spec.Machine("dials", d, claims...), spec.Sizes(n, n))
}

func run(t *testing.T, request job.Search) job.Outcome {
	t.Helper()
	outcome, err := bfs.Run(t.Context(), request)
	require.NoError(t, err)
	require.Zero(t, offheap.InUse())
	return outcome
}

// The counts are closed forms, or those of Spin and Rumur.
func TestKnownCountsAtAnyNumberOfWorkers(t *testing.T) {
	type known struct {
		request             job.Search
		states, transitions uint64
	}
	cases := map[string]known{
		"two-phase commit": {twoPhaseCommit(t, 5), 8_832, 58_145},
		"LCR":              {lcr(t, 10), 58_786, 293_930},
		"FloodMax":         {floodMax(t, 3), 349, 1_102},
		"dials":            {machine(t, upTo(5), 6), 46_656, 6 * 5 * 7_776},
	}
	if long() {
		cases["two-phase commit, 8"] = known{twoPhaseCommit(t, 8), 1_745_408, 18_507_777}
		cases["LCR, 13"] = known{lcr(t, 13), 2_674_440, 17_383_860}
		cases["FloodMax, 4"] = known{floodMax(t, 4), 1_074_163, 7_442_820}
	}
	for name, want := range cases {
		for _, want.request.Workers = range []int{1, 8} {
			got := run(t, want.request)
			assert.Equal(t, []uint64{1, want.states, want.transitions}, []uint64{got.Instances, got.States, got.Transitions}, name)
		}
	}
}

func TestStatesOfManyWords(t *testing.T) {
	bfs.TreatLevelsAsLarge(t)
	for _, n := range []int{33, 65, 100} {
		request := machine(t, upTo(2), n, sumBelow(3))
		request.MaxSteps, request.Workers = 2, 2
		got := run(t, request)
		assert.Equal(t, uint64(1+n+n*(n+1)/2), got.States)
		assert.Equal(t, uint64(n+n*n), got.Transitions)
		assert.Nil(t, got.Finding)
		assert.Empty(t, got.Stopped)
		assert.Zero(t, got.Instances)
	}
}

func TestStatesThatWidenAgreeWithTheNaiveSearch(t *testing.T) {
	bfs.TreatLevelsAsLarge(t)
	request := machine(t, upTo(2), 40, sumBelow(2))
	want, err := oracle.Search(t.Context(), request)
	require.NoError(t, err)
	requireAgrees(t, request, want, run(t, request))
}

func TestTheCounterexampleIsTheSameForAnyWorkersAndAnyHistory(t *testing.T) {
	request := machine(t, upTo(6), 6, sumBelow(13))
	want := run(t, request)
	require.Equal(t, 13, want.Finding.Run.Len())
	requireReproduces(t, request, want.Finding)
	var last []int
	for _, s := range want.Finding.Run.Last().Nodes {
		last = append(last, s.(dial).Clock)
	}
	assert.Equal(t, []int{1, 1, 1, 1, 3, 6}, last, "the least state by value, in which odd comes before even")

	bfs.ForgetLevels(t)
	for _, request.Workers = range []int{1, 8} {
		assert.Equal(t, want, run(t, request))
	}
}

func TestTheLimitOnStates(t *testing.T) {
	request := machine(t, upTo(9), 4)
	request.MaxStates = 10_000
	assert.Empty(t, run(t, request).Stopped)

	// The levels up to d hold (d+4 choose 4) states: 715 at 9, and 997 of 1,001 at 10, where dials stop.
	request.MaxStates = 996
	for _, request.Workers = range []int{1, 8} {
		got := run(t, request)
		assert.Equal(t, "the limit of 996 states was reached", got.Stopped)
		assert.Equal(t, 9, got.Depth)
		assert.Zero(t, got.Instances)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	endless := dials{func(s dial) (dial, bool) {
		if s.Clock == 20 {
			cancel(errors.New("enough"))
		}
		return dial{Clock: s.Clock + 1}, true
	}}
	got, err := bfs.Run(ctx, machine(t, endless, 2))
	require.NoError(t, err)
	assert.Equal(t, "enough", got.Stopped)
	assert.Equal(t, 19, got.Depth)
	assert.Zero(t, got.Instances)
}

// flood answers each message with two.
type flood struct{}

func (flood) Knows() model.Knowledge { return model.KnowsNothing }
func (flood) Start(n model.Outbox[bool]) bool {
	n.Broadcast(true)
	return true
}

func (flood) Receive(s bool, _ model.Port, m bool, n model.Outbox[bool]) bool {
	n.Broadcast(m)
	n.Broadcast(m)
	return s
}

func TestTheMemoryLimitNamesWhatGrows(t *testing.T) {
	anything := properties.Invariant("any", properties.Every(func(bool) bool { return true }))
	for growing, request := range map[string]job.Search{
		"in its field Clock":                machine(t, upTo(1<<30), 1),
		"the channel from node 1 to node 1": requestFor(t, spec.Async("flood", flood{}, topology.Rings, anything), spec.Sizes(1, 1)),
	} {
		request.Memory = 2 << 20
		got := run(t, request)
		assert.True(t, got.OutOfMemory)
		assert.Contains(t, got.Stopped, "the memory limit was reached")
		assert.Contains(t, got.Stopped, growing)
	}
}

func TestAPanicComesWithItsRun(t *testing.T) {
	explode := func(s dial) dial {
		if s.Clock == 3 {
			panic("boom")
		}
		return s
	}
	never := func(dial, dial) error { return nil }
	for name, c := range map[string]struct {
		request job.Search
		steps   int
	}{
		"in Moves":    {machine(t, dials{func(s dial) (dial, bool) { return upTo(9).turn(explode(s)) }}, 3), 3},
		"in a view":   {machine(t, upTo(9), 3, properties.Invariant("p", properties.Every(func(s dial) bool { return explode(s) == s }))), 3},
		"in a change": {machine(t, upTo(9), 3, properties.OnChange("p", explode, never)), 2},
	} {
		_, err := bfs.Run(t.Context(), c.request)
		var fault *job.UserError
		require.ErrorAs(t, err, &fault, name)
		assert.Contains(t, fault.Error(), "boom")
		assert.Equal(t, c.steps, fault.Run.Len(), name)
	}
}

func TestAPremiseGuardsItsCondition(t *testing.T) {
	bfs.TreatLevelsAsLarge(t)
	early := properties.Every(func(s dial) bool { return s.Clock < 3 })
	defined := properties.Every(func(s dial) bool { return 6/max(0, 3-s.Clock) > 0 })
	got := run(t, machine(t, upTo(4), 3, properties.Invariant("p", defined).Given(early)))
	assert.Equal(t, uint64(125), got.States)
	assert.Equal(t, job.Names{"p"}, got.Exercised)
}

func TestImpurityIsCaught(t *testing.T) {
	calls, drifted := 0, false
	for name, turn := range map[string]func(dial) (dial, bool){
		"at once": func(s dial) (dial, bool) { calls++; return dial{Clock: calls % 7 / 6}, s.Even },
		"at the end": func(s dial) (dial, bool) {
			drifted = drifted || s.Clock == 5
			return dial{drifted, s.Clock + 1}, s.Clock < 5
		},
	} {
		_, err := bfs.Run(t.Context(), machine(t, dials{turn}, 1))
		var impure *kernel.ModelError
		require.ErrorAs(t, err, &impure, name)
		assert.Contains(t, impure.Cause, "Moves is impure", name)
	}
}

func sorting(c *tables.Evaluator) bfs.Reducer { return bfs.Reducer{Symmetry: sorter{c}} }

// sorter is the symmetry of dials.
type sorter struct{ *tables.Evaluator }

func (sorter) Moved(int) int             { return tables.None }
func (sorter) Colour(int, uint32) uint64 { return 0 }

func (s sorter) Canonical(v tables.Vector) {
	values := s.Tables().State(v).Nodes
	slices.SortFunc(values, kernel.Compare)
	for position, value := range values {
		v[position] = s.Intern(position, value)
	}
}

// firstUnseen is a partial-order reduction of dials.
func firstUnseen(*tables.Evaluator) bfs.Reducer {
	return bfs.Reducer{Ample: func(_ tables.Vector, steps []tables.Step, seen func(int) bool) []int {
		if len(steps) > 0 && !seen(0) {
			return []int{0}
		}
		return nil
	}}
}

func runReduced(t *testing.T, request job.Search, reduce func(*tables.Evaluator) bfs.Reducer) job.Outcome {
	t.Helper()
	outcome, err := bfs.RunWith(t.Context(), request, tables.New(request.Job, request.System), reduce)
	require.NoError(t, err)
	return outcome
}

func TestReducers(t *testing.T) {
	assert.Equal(t, uint64(126), runReduced(t, machine(t, upTo(4), 5), sorting).States, "the multisets: 9 choose 4")
	assert.Equal(t, uint64(21), runReduced(t, machine(t, upTo(4), 5), firstUnseen).States, "one path")

	wrapping := dials{func(s dial) (dial, bool) { return dial{true, (s.Clock + 1) % 3}, true }}
	for i, reduce := range []func(*tables.Evaluator) bfs.Reducer{sorting, firstUnseen} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			request := machine(t, wrapping, 4, sumBelow(8))
			got := runReduced(t, request, reduce)
			require.NotNil(t, got.Finding, "the proviso keeps the first dial from starving the others")
			requireReproduces(t, request, got.Finding)
		})
	}
}
