package explorer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// The files under testdata/v1 stand for what users have stored, so they are never rewritten.

func TestVersion1CheckpointsResume(t *testing.T) {
	placed := func(n int, family topology.Family, uids topology.UIDs) spec.Scope {
		return spec.Scope{MinSize: n, MaxSize: n, Instances: topology.Selection{Family: family, UIDs: uids}}
	}
	for folder, c := range map[string]struct {
		algorithm spec.Spec
		scope     spec.Scope
		reduce    explorer.Reduction
		// states is from a closed form, or zero if there is none.
		states uint64
	}{
		"machine":       {twophasecommit.Spec, spec.Sizes(5, 5), explorer.ReduceNone, 8832},
		"symmetric":     {twophasecommit.Spec, spec.Sizes(6, 6), explorer.ReduceAuto, 553},
		"async":         {lcrasync.Spec, placed(8, "", topology.Descending()), explorer.ReduceNone, 4862},
		"partial-order": {floodmaxasync.Spec, placed(4, topology.Complete, topology.Ascending()), explorer.ReduceAuto, 0},
		"sweep":         {lcr.Spec, spec.Sizes(12, 12), explorer.ReduceAuto, 0},
	} {
		t.Run(folder, func(t *testing.T) {
			options := explorer.Options{Scope: c.scope, Reduce: c.reduce}
			whole := check(t, c.algorithm, options)
			options.Checkpoint = t.TempDir()
			require.NoError(t, os.CopyFS(options.Checkpoint, os.DirFS(filepath.Join("testdata", "v1", folder))))
			resumed := check(t, c.algorithm, options)
			assert.Equal(t, explorer.Holds, resumed.Verdict)
			assert.Positive(t, resumed.Resumed)
			assert.JSONEq(t, asJSON(t, whole.Sizes), asJSON(t, resumed.Sizes))
			if c.states > 0 {
				assert.Equal(t, c.states, resumed.Sizes[0].States)
			}
		})
	}
}

func TestVersion1ShardResultsMerge(t *testing.T) {
	merge := func(name string) *explorer.Result {
		parts := make([]*explorer.Part, 2)
		for i := range parts {
			stored, err := os.ReadFile(filepath.Join("testdata", "v1", fmt.Sprintf("%s-%d.json", name, i)))
			require.NoError(t, err)
			var shard explorer.Result
			require.NoError(t, json.Unmarshal(stored, &shard))
			parts[i] = shard.Part
		}
		result, err := explorer.Merge(parts...)
		require.NoError(t, err)
		return result
	}

	holds := merge("holds")
	assert.Equal(t, explorer.Holds, holds.Verdict)
	assert.JSONEq(t, asJSON(t, check(t, lcr.Spec, sized(1, 7)).Sizes), asJSON(t, holds.Sizes))

	violated := merge("violated")
	require.Equal(t, explorer.Violated, violated.Verdict)
	replayed, err := counterexamples.Replay(hs.Spec.Variant("one-sided-relay"), violated.Counterexample.Trace)
	require.NoError(t, err)
	assert.True(t, replayed.Reproduced, replayed.Explanation)

	sampled := merge("sampled")
	assert.Equal(t, explorer.Inconclusive, sampled.Verdict)
	assert.Contains(t, sampled.Reason, "20 runs")
}
