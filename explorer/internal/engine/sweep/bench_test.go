package sweep_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmax"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/properties/spec"
)

// Compare numbers of workers with -cpu 1,2.
func BenchmarkSweep(b *testing.B) {
	for _, c := range []struct {
		algorithm spec.Spec
		n         int
	}{{lcr.Spec, 11}, {lcr.Spec, 12}, {hs.Spec, 10}, {hs.Spec, 11}, {floodmax.Spec, 7}} {
		b.Run(fmt.Sprintf("%s-%d", c.algorithm.Name(), c.n), func(b *testing.B) {
			plan, err := c.algorithm.Plan(spec.Sizes(c.n, c.n))
			require.NoError(b, err)
			space, err := plan.Space(c.n)
			require.NoError(b, err)
			count := space.Count().Uint64()
			for b.Loop() {
				s := sweep.New(&job.Job{Plan: plan}, space, runtime.GOMAXPROCS(0))
				outcome, err := s.Range(b.Context(), 0, count, -1)
				require.NoError(b, err)
				require.Equal(b, count, outcome.Messages.Runs)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(uint64(b.N)*count), "ns/instance")
		})
	}
}
