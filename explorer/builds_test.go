package explorer_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/ghs"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

func toNine(claim properties.Property) spec.Spec {
	return spec.Machine("counters", counters{limit: 9}, claim)
}

// byAnotherBuild checks as far as maxStates, and relabels the checkpoint as another executable's. It returns the
// options that resume it, and fails the test if the file ever changes.
func byAnotherBuild(t *testing.T, algorithm spec.Spec, options explorer.Options, maxStates uint64) explorer.Options {
	t.Helper()
	options.Checkpoint, options.MaxStates = t.TempDir(), maxStates
	require.NotEqual(t, explorer.Violated, check(t, algorithm, options).Verdict)
	path := filepath.Join(options.Checkpoint, "checkpoint")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	saved = regexp.MustCompile(`"executable":"\w+"`).ReplaceAll(saved[:len(saved)-crc32.Size], []byte(`"executable":"other"`))
	saved = binary.BigEndian.AppendUint32(saved, crc32.Checksum(saved, crc32.MakeTable(crc32.Castagnoli)))
	require.NoError(t, os.WriteFile(path, saved, 0o666))
	t.Cleanup(func() {
		left, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, saved, left)
	})
	options.MaxStates = 0
	return options
}

func TestAnotherBuildsWorkCountsOnlyWhereItRunsTheSame(t *testing.T) {
	onlyInLongRuns(t)
	moved := properties.Every(atLeast(1))
	below := func(limit int) spec.Spec {
		return toNine(properties.Invariant("low", properties.Every(func(count int) bool { return count < limit })))
	}
	for name, c := range map[string]struct {
		was, now  spec.Spec
		maxStates uint64
		continues bool
	}{
		"unchanged":             {below(10), below(10), 400, true},
		"unchanged, finished":   {below(10), below(10), 0, false},
		"edited, finished":      {below(10), below(9), 0, false},
		"edited steps":          {below(10), spec.Machine("counters", counters{limit: 4}, properties.Invariant("low", moved)), 400, false},
		"edited algorithm":      {toNine(natural), spec.Machine("counters", counters{limit: 4}, natural), 400, false},
		"another kind":          {toNine(properties.AtEnd("moved", moved)), toNine(properties.Invariant("moved", moved)), 400, false},
		"another claim":         {toNine(natural), below(9), 400, false},
		"edited beyond its end": {toNine(natural), spec.Machine("counters", counters{limit: 10}, natural), 130, true},
	} {
		t.Run(name, func(t *testing.T) {
			options := byAnotherBuild(t, c.was, sized(2, 3), c.maxStates)
			var notified []string
			options.Notify = func(note string) { notified = append(notified, note) }
			fresh, result := check(t, c.now, sized(2, 3)), check(t, c.now, options)
			assert.Equal(t, c.continues, result.Resumed > 0)
			assert.Contains(t, strings.Join(notified, "\n"), "another build")
			assert.Subset(t, result.Notes, notified)
			result.Resumed, result.Notes = 0, fresh.Notes
			assert.JSONEq(t, asJSON(t, fresh), asJSON(t, result))
			if fresh.Verdict == explorer.Holds {
				assert.Positive(t, check(t, c.now, options).Resumed, "the redone work is saved too")
			}
		})
	}
}

func TestTrustIsInTheScopeAndDoesNotOutlastTheFlag(t *testing.T) {
	onlyInLongRuns(t)
	for _, maxStates := range []uint64{0, 400} {
		options := byAnotherBuild(t, toNine(natural), sized(2, 3), maxStates)
		edited := toNine(properties.Invariant("natural", properties.Every(atLeast(1))))
		if maxStates > 0 {
			edited = toNine(natural)
		}
		options.TrustStored = true
		for range 2 {
			trusted := check(t, edited, options)
			assert.Equal(t, explorer.Holds, trusted.Verdict)
			assert.Contains(t, trusted.Scope, "--trust-stored")
			assert.Greater(t, trusted.Resumed, uint64(100))
			assert.EqualValues(t, 10*10*10, trusted.Sizes[1].States)
		}
		options.TrustStored = false
		fresh, honest := check(t, edited, sized(2, 3)), check(t, edited, options)
		assert.Equal(t, fresh.Verdict, honest.Verdict)
		assert.Equal(t, fresh.Scope, honest.Scope)
	}
}

func TestAnotherBuildsJobWithOtherDefaultsIsRedoneEvenOnTrust(t *testing.T) {
	earlier := ghs.Spec.Default(spec.Scope{Instances: topology.Selection{Weights: topology.UnitWeights}})
	options := byAnotherBuild(t, earlier, sized(2, 2), 0)
	options.TrustStored = true
	result := check(t, ghs.Spec, options)
	assert.Zero(t, result.Resumed)
	assert.Equal(t, check(t, ghs.Spec, sized(2, 2)).Scope, result.Scope)

	options = byAnotherBuild(t, earlier, sized(2, 2), 0)
	_, err := explorer.Check(t.Context(), toNine(natural), options)
	require.ErrorContains(t, err, "another job")
}

func TestTrustTakesTheFurthestWorkEvenAfterARedoHasBegun(t *testing.T) {
	options := byAnotherBuild(t, toNine(natural), sized(2, 3), 0)
	options.MaxStates = 50
	require.Equal(t, explorer.Inconclusive, check(t, toNine(natural), options).Verdict)
	options.TrustStored = true
	assert.EqualValues(t, 10*10+10*10*10, check(t, toNine(natural), options).Resumed)
}

func TestOneExecutableTellsApartTwoJobsOfOneName(t *testing.T) {
	onlyInLongRuns(t)
	moved, deep := properties.Every(atLeast(1)), func(limit int) spec.Spec {
		return spec.Machine("counters", counters{limit: 1000}, properties.Invariant("low",
			properties.Every(func(count int) bool { return count < limit })))
	}
	change := func(allowed func(before, after int) bool) spec.Spec {
		return toNine(properties.OnChange("steady", func(count int) int { return count }, func(before, after int) error {
			if !allowed(before, after) {
				return errors.New("it moved")
			}
			return nil
		}))
	}
	one := sized(1, 1)
	for name, pair := range map[string][2]spec.Spec{
		"kind":     {toNine(properties.AtEnd("moved", moved)), toNine(properties.Invariant("moved", moved))},
		"temporal": {toNine(properties.Eventually("moved", moved)), toNine(properties.EventuallyAlways("moved", moved))},
		"change":   {change(func(before, after int) bool { return after > before }), change(func(_, after int) bool { return after < 9 })},
		"deep":     {deep(2000), deep(900)},
	} {
		require.ErrorContains(t, mismatch(t, pair[0], pair[1], one, one), "changed", name)
	}
	for name, pin := range map[string]topology.Selection{
		"ports": {Ports: topology.FixedPorts}, "weights": {Weights: topology.FileWeights},
		"uids": {UIDs: topology.AllOrders()}, "root": {Root: topology.LeastRoot},
	} {
		open, pinned := sized(2, 2), sized(2, 2)
		pinned.Scope.Instances = pin
		require.ErrorContains(t, mismatch(t, ghs.Spec, ghs.Spec, open, pinned), "another job", name)
	}
}

// mismatch returns the error with which a second job refuses the first one's checkpoint. Their shards must not merge.
func mismatch(t *testing.T, first, second spec.Spec, was, now explorer.Options) error {
	t.Helper()
	_, err := explorer.Merge(shards(t, first, was, 2)[0], shards(t, second, now, 2)[1])
	require.ErrorContains(t, err, "does not fit")
	was.Checkpoint = t.TempDir()
	now.Checkpoint = was.Checkpoint
	check(t, first, was)
	_, err = explorer.Check(t.Context(), second, now)
	return err
}

func TestACheckpointAtTheMemoryLimitReplacesNoOtherWork(t *testing.T) {
	options := sized(6, 6)
	options.Memory, options.RescueCheckpoints = 16<<20, t.TempDir()
	endless := spec.Machine("counters", counters{limit: 1 << 40}, natural)
	first, second := check(t, endless, options), check(t, endless, options)
	assert.FileExists(t, filepath.Join(first.Checkpoint, "checkpoint"))
	assert.FileExists(t, filepath.Join(second.Checkpoint, "checkpoint"))
	assert.NotEqual(t, first.Checkpoint, second.Checkpoint)
}
