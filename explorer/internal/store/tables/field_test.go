package tables_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// randomField is a random table from all that a node reads to its next export.
type randomField struct {
	seed    uint64
	exports int
	// idle is the percentage of rows that change nothing, which makes fixed points.
	idle    uint64
	scripts [][]field.Stage
}

func (p randomField) Sensors(n field.Node) []field.Stage { return p.scripts[n.Rank()-1] }

// Clean gives the third node an export that Arbitrary lacks.
func (p randomField) Clean(n field.Node) int {
	if n.Rank() == 3 {
		return p.exports
	}
	return n.Rank() % p.exports
}

func (p randomField) Arbitrary(_ field.Node, choose field.Chooser) int {
	if choose.Bool() {
		return choose.Int(1, p.exports-1)
	}
	return 0
}

func (p randomField) Fire(c field.Context[int]) int {
	row := p.seed
	mix := func(n int) { row = (row ^ row>>29 ^ uint64(n)) * 0x9e3779b97f4a7c15 }
	mix(c.Self)
	mix(int(c.UID()))
	if c.Senses("on") {
		mix(1)
	}
	for _, j := range c.Neighbours {
		mix(int(j.UID))
		mix(j.Export)
	}
	if row >>= 32; row%100 < p.idle {
		return c.Self
	}
	return int(row/100) % p.exports
}

func drawFieldSystem(t *rapid.T) (*spec.Plan, *kernel.System) {
	n := rapid.IntRange(1, 4).Draw(t, "n")
	stage := rapid.SampledFrom([]field.Stage{
		field.While("on"), field.While(), field.UntilSettled("on"), field.Once("on"), field.Once(),
	})
	program := randomField{
		seed: rapid.Uint64().Draw(t, "seed"), exports: rapid.IntRange(2, 3).Draw(t, "exports"),
		idle: rapid.SampledFrom([]uint64{0, 60, 90}).Draw(t, "idle"), scripts: make([][]field.Stage, n),
	}
	for range 2 {
		program.scripts[rapid.IntRange(0, n-1).Draw(t, "scripted")] = rapid.SliceOfN(stage, 0, 3).Draw(t, "script")
	}
	plan, err := spec.Field("random", program, topology.Digraphs).Plan(spec.Scope{MinSize: n, MaxSize: n, Params: map[string]string{
		"scheduler": rapid.SampledFrom([]string{"fair", "lock-step", "both"}).Draw(t, "scheduler"),
		"start":     rapid.SampledFrom([]string{"any", "clean", "cut", "join", "churn"}).Draw(t, "start"),
	}})
	require.NoError(t, err)
	network, err := rapid.SampledFrom([]topology.Family{topology.Line, topology.Ring, topology.Biring, topology.Star}).
		Draw(t, "family").Network(n)
	require.NoError(t, err)
	sys, err := plan.System(model.Instance{Network: network, UIDs: rapid.Permutation([]model.UID{2, 3, 5, 7}[:n]).Draw(t, "uids")})
	require.NoError(t, err)
	return plan, sys
}

func TestDifferentialFieldRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, sys := drawFieldSystem(t)
		memoised := tables.New(&job.Job{Plan: plan}, sys)
		evaluator := memoised.Evaluator()
		var reached kernel.Index
		var vectors []tables.Vector
		agree := func(from *kernel.State, steps []tables.Step) (ended bool) {
			expected, ended, err := oracle.Successors(sys, from)
			require.NoError(t, err)
			require.Len(t, steps, len(expected))
			for i, want := range expected {
				plain, err := memoised.Take(from, steps[i].Label)
				require.NoError(t, err)
				if !want.Action.Equal(plain.Action) || !slices.Equal(want.Coins, plain.Coins) ||
					!want.State.Equal(plain.State) || !want.State.Equal(memoised.State(steps[i].To)) {
					t.Fatalf("from %+v the reference takes %+v, and the rules %+v to %+v", from, want, plain, memoised.State(steps[i].To))
				}
				if _, added := reached.Add(plain.State); added {
					vectors = append(vectors, slices.Clone(steps[i].To))
				}
			}
			return ended
		}
		var starts []tables.Step
		require.NoError(t, evaluator.Starts(func(step tables.Step) bool {
			step.To = slices.Clone(step.To)
			starts = append(starts, step)
			return true
		}))
		agree(nil, starts)
		const mostStates = 200
		for i := 0; i < min(reached.Len(), mostStates); i++ { //nolint:intrange // The loop adds states.
			steps, ended, err := evaluator.Successors(vectors[i])
			require.NoError(t, err)
			plainly, err := sys.Ended(reached.At(i))
			require.NoError(t, err)
			require.Equal(t, ended, plainly)
			require.Equal(t, agree(reached.At(i), steps), ended)
		}
	})
}
