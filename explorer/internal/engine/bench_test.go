package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/explorer/internal/engine"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func descending(n int, selected ...string) spec.Scope {
	return spec.Scope{MinSize: n, MaxSize: n, Instances: topology.Selection{UIDs: topology.Descending()}, Properties: selected}
}

func benchmark(b *testing.B, s spec.Spec, scope spec.Scope, reduced bool) {
	search, err := oracle.SearchOf(s, scope)
	require.NoError(b, err)
	search.PartialOrder, search.Symmetry = reduced, reduced
	for b.Loop() {
		outcome, err := engine.Instance(b.Context(), search)
		require.NoError(b, err)
		b.ReportMetric(float64(outcome.States), "states")
	}
}

func BenchmarkPartialOrderOnARing(b *testing.B) { benchmark(b, lcrasync.Spec, descending(50), true) }
func BenchmarkPartialOrderOnAClique(b *testing.B) {
	benchmark(b, floodmaxasync.Spec, spec.Sizes(4, 4), true)
}
func BenchmarkSymmetry(b *testing.B) { benchmark(b, twophasecommit.Spec, spec.Sizes(22, 22), true) }
func BenchmarkLiveness(b *testing.B) {
	benchmark(b, lcrasync.Spec, descending(13, "eventually-leader"), false)
}
