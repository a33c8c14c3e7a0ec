package explorer_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// shards runs each part, and passes it through its stored form.
func shards(t *testing.T, algorithm spec.Spec, options explorer.Options, count int) (parts []*explorer.Part) {
	t.Helper()
	for index := range count {
		options.Shard = explorer.Shard{Index: index, Count: count}
		result := check(t, algorithm, options)
		require.NotEqual(t, explorer.Holds, result.Verdict)
		part := new(explorer.Part)
		require.NoError(t, json.Unmarshal([]byte(asJSON(t, result.Part)), part))
		parts = append(parts, part)
	}
	return parts
}

func TestMergedShardsEqualTheWhole(t *testing.T) {
	lossy := sized(4, 4)
	lossy.Scope.Setting.Faults = model.Faults{Loss: 2}
	for _, c := range []struct {
		algorithm spec.Spec
		options   explorer.Options
	}{
		{lcr.Spec, sized(3, 6)}, {lcrasync.Spec, sized(3, 4)}, {lcrasync.Spec, lossy},
		{hs.Spec.Variant("one-sided-relay"), sized(2, 4)},
	} {
		whole := check(t, c.algorithm, c.options)
		parts := shards(t, c.algorithm, c.options, 3)
		slices.Reverse(parts)
		merged, err := explorer.Merge(parts...)
		require.NoError(t, err)
		assert.JSONEq(t, asJSON(t, whole), asJSON(t, merged))
		if whole.Counterexample != nil {
			assert.JSONEq(t, asJSON(t, whole.Counterexample.Trace), asJSON(t, merged.Counterexample.Trace))
		}
	}
}

func TestMergeNeverHoldsOnAnIncompleteSet(t *testing.T) {
	parts := shards(t, lcr.Spec, sized(4, 4), 2)
	result, err := explorer.Merge(parts[0])
	require.NoError(t, err)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Contains(t, result.Reason, "missing shards: 1/2")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	unfinished, err := explorer.Check(cancelled, lcr.Spec,
		explorer.Options{Scope: spec.Sizes(4, 4), Shard: explorer.Shard{Index: 1, Count: 2}})
	require.NoError(t, err)
	result, err = explorer.Merge(parts[0], unfinished.Part)
	require.NoError(t, err)
	assert.Equal(t, explorer.Inconclusive, result.Verdict)
	assert.Contains(t, result.Reason, "unfinished shards: 1/2")

	for want, other := range map[string]*explorer.Part{
		"given twice":   parts[0],
		"another job":   shards(t, lcr.Spec, sized(3, 3), 2)[1],
		"another split": shards(t, lcr.Spec, sized(4, 4), 3)[1],
		"empty":         {},
	} {
		_, err = explorer.Merge(parts[0], parts[1], other)
		require.ErrorContains(t, err, want)
	}

	edited := strings.Replace(asJSON(t, unfinished.Part), `"finished":false`, `"finished":true`, 1)
	require.ErrorContains(t, json.Unmarshal([]byte(edited), new(explorer.Part)), "edited or damaged")
	newer := strings.Replace(asJSON(t, parts[0]), `"version":2`, `"version":3`, 1)
	assert.ErrorContains(t, json.Unmarshal([]byte(newer), new(explorer.Part)), "format version 3")
}

func TestAResumedCheckEndsAsAnUninterruptedOne(t *testing.T) {
	for algorithm, options := range map[*spec.Spec]explorer.Options{
		new(spec.Machine("counters", counters{limit: 9}, natural)): sized(1, 4),
		&lcrasync.Spec: {Scope: spec.Sizes(5, 6), Reduce: explorer.ReduceNone},
	} {
		whole := check(t, *algorithm, options)
		options.Checkpoint = t.TempDir()
		for _, options.MaxStates = range []uint64{700, 5000} {
			stopped := check(t, *algorithm, options)
			require.Equal(t, explorer.Inconclusive, stopped.Verdict)
			require.Equal(t, options.Checkpoint, stopped.Checkpoint)
		}
		options.MaxStates = 0
		resumed := check(t, *algorithm, options)
		assert.Greater(t, resumed.Resumed, uint64(2000))
		resumed.Resumed = 0
		assert.JSONEq(t, asJSON(t, whole), asJSON(t, resumed))
	}
}

func TestResumingStillFindsTheViolation(t *testing.T) {
	low := properties.Invariant("low", properties.Some(func(count int) bool { return count < 9 }))
	algorithm := spec.Machine("counters", counters{limit: 9}, low)
	options, _, _ := stopEarly(t, algorithm)
	options.MaxStates = 0
	for range 2 { // The second time, the checkpoint is that of the finished check.
		result := check(t, algorithm, options)
		require.Equal(t, explorer.Violated, result.Verdict)
		assert.Equal(t, 27, result.Counterexample.Steps)
	}
}

// stopEarly cuts a check of three nodes short, and returns its options and the checkpoint that it left.
func stopEarly(t *testing.T, algorithm spec.Spec) (options explorer.Options, path string, saved []byte) {
	t.Helper()
	options = explorer.Options{Scope: spec.Sizes(3, 3), Checkpoint: t.TempDir(), MaxStates: 300}
	require.Equal(t, explorer.Inconclusive, check(t, algorithm, options).Verdict)
	path = filepath.Join(options.Checkpoint, "checkpoint")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	return options, path, saved
}

func TestAFailedSaveLeavesTheLastCheckpointAndTheCheckGoesOn(t *testing.T) {
	algorithm := spec.Machine("counters", counters{limit: 9}, natural)
	options, path, saved := stopEarly(t, algorithm)
	// A folder in the place of the file being written stands in for a full disk.
	require.NoError(t, os.MkdirAll(filepath.Join(path+".partial", "in-the-way"), 0o777))

	options.MaxStates = 0
	result := check(t, algorithm, options)
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.EqualValues(t, 10*10*10, result.Sizes[0].States)
	assert.Contains(t, strings.Join(result.Notes, "\n"), "could not be saved")
	left, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, saved, left)
}

func TestAWrongCheckpointIsRefusedAndLeftAlone(t *testing.T) {
	algorithm := spec.Machine("counters", counters{limit: 9}, natural)
	options, path, saved := stopEarly(t, algorithm)
	flipped := slices.Clone(saved)
	flipped[len(flipped)-10] ^= 1
	for _, c := range []struct {
		algorithm spec.Spec
		stored    []byte
		want      string
	}{
		{lcr.Spec, saved, "another job: counters"},
		{spec.Machine("counters", counters{limit: 8}, natural), saved, "changed"},
		{spec.Machine("counters", counters{limit: 9}, properties.Invariant("natural", properties.Every(atLeast(1)))), saved, "changed"},
		{algorithm, flipped, "damaged"},
		{algorithm, saved[:len(saved)/2], "damaged"},
		{algorithm, []byte{}, "damaged"},
		{algorithm, []byte(strings.Replace(string(saved), "checkpoint 2", "checkpoint 3", 1)), "format version 3"},
	} {
		require.NoError(t, os.WriteFile(path, c.stored, 0o666))
		_, err := explorer.Check(t.Context(), c.algorithm, options)
		require.ErrorContains(t, err, c.want)
		left, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, c.stored, left)
	}
}
