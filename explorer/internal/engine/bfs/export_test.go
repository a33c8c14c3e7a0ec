package bfs

import (
	"context"
	"math"
	"testing"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// Run searches with no reduction.
func Run(ctx context.Context, request job.Search) (job.Outcome, error) {
	return RunWith(ctx, request, tables.New(request.Job, request.System), nil)
}

// TreatLevelsAsLarge turns on, for small graphs, what is otherwise kept for large ones.
func TreatLevelsAsLarge(t *testing.T) {
	level, bits := largeLevel, clusterBits
	largeLevel, clusterBits, factorAtOnce = 0, 2, true
	t.Cleanup(func() { largeLevel, clusterBits, factorAtOnce = level, bits, false })
}

// ForgetLevels makes every run be rebuilt by searching again, once for each of its steps.
func ForgetLevels(t *testing.T) {
	most := mostHistoryBytes
	mostHistoryBytes = 0
	t.Cleanup(func() { mostHistoryBytes = most })
}

// ShrinkChunks gives every worker a share of even a small level.
func ShrinkChunks(t *testing.T) {
	chunkFill = 2
	t.Cleanup(func() { chunkFill = chunkWords })
}

// ScoutEagerly sends the scout ahead of even a small search.
func ScoutEagerly(t *testing.T) {
	batch, price := scoutBatch, scoutPrice
	scoutBatch, scoutPrice = 4, 8
	t.Cleanup(func() { scoutBatch, scoutPrice = batch, price })
}

// SkipNoSteps follows every step, even one that commutes with the step before it.
func SkipNoSteps(t *testing.T) {
	level := largeLevel
	largeLevel = math.MaxUint64
	t.Cleanup(func() { largeLevel = level })
}
