package explorer_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/complexity"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// stepping is a silent synchronous algorithm that begins at the zero state.
type stepping[S comparable] func(S) S

func (stepping[S]) Knows() model.Knowledge           { return model.KnowsNothing }
func (stepping[S]) Start(model.Node) (zero S)        { return zero }
func (stepping[S]) Send(S, model.Port) (int, bool)   { return 0, false }
func (f stepping[S]) Step(s S, _ model.Round[int]) S { return f(s) }

// engines each say why they stopped.
var engines = map[string]func(context.Context, spec.Spec, uint64) (string, error){
	"check": func(ctx context.Context, s spec.Spec, memory uint64) (string, error) {
		result, err := explorer.Check(ctx, s, explorer.Options{Scope: spec.Sizes(1, 1), Memory: memory})
		return result.Reason, err
	},
	"run": func(ctx context.Context, s spec.Spec, memory uint64) (string, error) {
		execution, err := explorer.Run(ctx, s, explorer.RunOptions{Scope: spec.Sizes(1, 1), Memory: memory})
		return execution.Reason, err
	},
	"sample": func(ctx context.Context, s spec.Spec, memory uint64) (string, error) {
		result, err := sample.Run(ctx, s, sample.Options{Scope: spec.Sizes(1, 1), Workers: 1, Memory: memory})
		return result.Reason, err
	},
	"complexity": func(ctx context.Context, s spec.Spec, memory uint64) (string, error) {
		report, err := complexity.Measure(ctx, []spec.Spec{s}, complexity.Options{Scope: spec.Sizes(1, 1), Memory: memory})
		return report.Stopped, err
	},
}

func TestAFunctionThatNeverReturnsIsNamedWithItsInput(t *testing.T) {
	for _, c := range []struct{ engine, where, want string }{
		{"check", "step", "Step did not return when given 3"},
		{"check", "moves", "Moves did not return when given 3"},
		{"run", "view", "a property's view did not return when given 3"},
		{"sample", "step", "Step did not return when given 3"},
		{"complexity", "step", "Step did not return when given 3"},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		hang := func(where string, count int) int {
			if where == c.where && count == 3 {
				cancel(errors.New("time is up"))
				<-t.Context().Done()
			}
			return min(count+1, 5)
		}
		claim := properties.Invariant("any", properties.Every(func(count int) bool { return hang("view", count) > 0 }))
		s := spec.Sync("hangs", stepping[int](func(count int) int { return hang("step", count) }), topology.Rings, claim)
		if c.where == "moves" {
			s = spec.Machine("hangs", counters{limit: 5, visit: func(count int) { hang("moves", count) }}, claim)
		}
		reason, err := engines[c.engine](ctx, s, 0)
		require.NoError(t, err)
		require.Contains(t, reason, "time is up, and "+c.want, c.engine)
	}
}

func TestAViolationIsReportedThoughItsTraceDoesNotFit(t *testing.T) {
	onlyInLongRuns(t)
	const nodes, rounds = 10_000, 150
	runtime.GC() // A limit counts from what is in use.
	s := spec.Sync("counts", stepping[int](func(count int) int { return count + 1 }), topology.Rings,
		properties.Invariant("small", properties.Every(func(count int) bool { return count < rounds })))
	options := sized(nodes, nodes)
	options.Memory, options.Scope.Instances.UIDs = 64<<20, topology.Ascending()
	result := check(t, s, options)
	require.Equal(t, explorer.Violated, result.Verdict, result.Reason)
	require.Equal(t, rounds, result.Counterexample.Steps)
	require.Contains(t, strings.Join(result.Notes, "\n"), "do not fit the memory limit")

	var text bytes.Buffer
	folder := t.TempDir()
	require.ErrorContains(t, result.Counterexample.Trace.Write(&text), "left out")
	require.Error(t, result.Counterexample.Trace.Save(filepath.Join(folder, "trace.json")))
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
	require.Zero(t, text.Len())
}

func TestEveryEngineStopsAtTheMemoryLimit(t *testing.T) {
	// The states of 10,000 rounds take 5 GB.
	grow := stepping[string](func(log string) string { return log + string(make([]byte, 100)) })
	s := spec.Sync("grows", grow, topology.Rings, properties.Invariant("any", properties.Every(func(string) bool { return true })))
	for _, engine := range []string{"check", "sample", "complexity"} {
		reason, err := engines[engine](t.Context(), s, 64<<20)
		require.NoError(t, err)
		require.Contains(t, reason, "the memory limit was reached", engine)
	}
}

func TestARunTooLongToKeepIsJudgedToItsEnd(t *testing.T) {
	const n = 200
	scope := spec.Sizes(n, n)
	scope.Instances.UIDs = topology.Descending()
	execution, err := explorer.Run(t.Context(), lcrasync.Spec, explorer.RunOptions{Scope: scope})
	require.NoError(t, err)
	require.True(t, execution.Ended, execution.Reason)
	require.Nil(t, execution.Trace)
	require.Nil(t, execution.Counterexample)
	require.Equal(t, uint64(n*(n+1)/2), execution.Rounds)
	require.Equal(t, []model.UID{n}, execution.Leaders)
}
