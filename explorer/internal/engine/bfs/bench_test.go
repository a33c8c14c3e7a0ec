package bfs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/algorithms/raftelection"
	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func requestFor(tb testing.TB, s spec.Spec, scope spec.Scope) job.Search {
	tb.Helper()
	request, err := oracle.SearchOf(s, scope)
	require.NoError(tb, err)
	return request
}

func twoPhaseCommit(tb testing.TB, n int) job.Search {
	return requestFor(tb, twophasecommit.Spec, spec.Sizes(n, n))
}

func ordered(n int, uids string) spec.Scope {
	scope := spec.Sizes(n, n)
	scope.Instances.UIDs, _ = topology.ParseUIDs(uids)
	return scope
}

func lcr(tb testing.TB, n int) job.Search {
	return requestFor(tb, lcrasync.Spec, ordered(n, "descending"))
}

func floodMax(tb testing.TB, n int) job.Search {
	return requestFor(tb, floodmaxasync.Spec, ordered(n, "ascending"))
}

func raft(tb testing.TB, n int) job.Search {
	scope := spec.Sizes(n, n)
	scope.Params = map[string]string{"terms": "4"}
	return requestFor(tb, raftelection.Spec, scope)
}

func BenchmarkSearch(b *testing.B) {
	for _, workload := range []struct {
		name    string
		request func(testing.TB, int) job.Search
		sizes   []int
	}{
		{"two-phase-commit", twoPhaseCommit, []int{8, 9}},
		{"lcr-async", lcr, []int{4, 12, 14}},
		{"floodmax-async", floodMax, []int{4}},
		{"raft-election", raft, []int{3}},
	} {
		for _, n := range workload.sizes {
			for _, workers := range []int{1, 2} {
				b.Run(fmt.Sprintf("%s/n=%d/workers=%d", workload.name, n, workers), func(b *testing.B) {
					request := workload.request(b, n)
					request.Workers = workers
					var outcome job.Outcome
					for b.Loop() {
						var err error
						outcome, err = bfs.Run(b.Context(), request)
						require.NoError(b, err)
					}
					b.ReportMetric(float64(outcome.States), "states")
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(outcome.Transitions), "ns/transition")
				})
			}
		}
	}
}
