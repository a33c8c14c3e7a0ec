package checktest_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// recorder is a testing.TB that keeps its failure.
type recorder struct {
	testing.TB
	failure  string
	deadline time.Time
}

func (*recorder) Helper()                       {}
func (*recorder) Logf(string, ...any)           {}
func (*recorder) Context() context.Context      { return context.Background() }
func (r *recorder) Deadline() (time.Time, bool) { return r.deadline, !r.deadline.IsZero() }

func (r *recorder) Fatalf(format string, args ...any) {
	r.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (r *recorder) run(test func(testing.TB)) string {
	var done sync.WaitGroup
	done.Go(func() { test(r) })
	done.Wait()
	return r.failure
}

func failureOf(test func(testing.TB)) string { return new(recorder).run(test) }

// stairs climbs to 3 by the named moves. A stride of 2 can overshoot.
type stairs struct {
	model.NoComponents[int]
	strides map[string]int
}

func (stairs) StartShared(int, model.Coin) int { return 0 }

func (s stairs) SharedMoves(at int, offer func(string, int)) {
	for _, name := range []string{"hop", "jump", "step"} {
		if stride, has := s.strides[name]; has && at < 3 {
			offer(name, at+6/(6/stride))
		}
	}
}

func climbing(strides map[string]int) spec.Spec {
	return spec.Machine("stairs", stairs{strides: strides},
		properties.Invariant("within", properties.Shared(func(at int) bool { return at <= 3 })),
	).Offer(properties.Sometimes("flies", properties.Shared(func(at int) bool { return at > 9 }))).Default(spec.Sizes(1, 1))
}

func TestAFailureIsShownSavedAndBecomesARegressionTest(t *testing.T) {
	t.Chdir(t.TempDir())
	buggy, fixed := climbing(map[string]int{"jump": 2}), climbing(map[string]int{"step": 1})
	for _, holds := range []func(testing.TB){
		func(t testing.TB) { checktest.Holds(t, buggy) },
		func(t testing.TB) { checktest.HoldsOnSamples(t, buggy) },
	} {
		failure := failureOf(holds)
		assert.Contains(t, failure, "stairs violates within with n = 1")
		assert.Contains(t, failure, "jump")
		assert.Regexp(t, `replay: recount replay \S*testdata/stairs-within-\w{8}\.json`, failure)
	}
	saved, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.Len(t, saved, 1)

	checktest.Reproduces(t, buggy, "testdata")
	checktest.StaysFixed(t, fixed, saved[0])
	assert.Contains(t, failureOf(func(t testing.TB) { checktest.Reproduces(t, fixed, "testdata") }), "does not reproduce")
	assert.Contains(t, failureOf(func(t testing.TB) { checktest.StaysFixed(t, buggy, "testdata") }), "within is still violated.")
	renamed := climbing(map[string]int{"hop": 2})
	assert.Contains(t, failureOf(func(t testing.TB) { checktest.StaysFixed(t, renamed, "testdata") }), "by another run")
}

func TestFoldersOfTraces(t *testing.T) {
	dir := t.TempDir()
	replaying := func(path string) string {
		return failureOf(func(t testing.TB) { checktest.Reproduces(t, lcr.Spec, path) })
	}
	assert.Contains(t, replaying(filepath.Join(dir, "missing")), "missing")
	other := checktest.Violates(t, lcrasync.Spec.Variant("lossy-links"), "leader-elected")
	require.NoError(t, other.Trace.Save(filepath.Join(dir, "other.json")))
	assert.Contains(t, replaying(dir), "holds no trace of lcr")
	assert.Contains(t, failureOf(func(t testing.TB) { checktest.StaysFixed(t, lcrasync.Spec, filepath.Join(dir, "other.json")) }),
		"leader-elected is still violated", "the trace's own faults apply")

	own := checktest.ViolatesOnSamples(t, lcr.Spec.Variant("never-clears"), "termination")
	require.NoError(t, own.Trace.Save(filepath.Join(dir, "nested", "own.json")))
	assert.Empty(t, replaying(dir))
	checktest.StaysFixed(t, lcr.Spec, filepath.Join(dir, "nested", "own.json"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "empty.json"), nil, 0o666))
	assert.Contains(t, replaying(dir), "empty.json: not a recount trace")
}

func TestWhatIsNotProvedFails(t *testing.T) {
	sound, blocked := climbing(map[string]int{"step": 1}), filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(blocked, nil, 0o666))
	for why, test := range map[string]func(testing.TB){
		"stopped early": func(t testing.TB) { checktest.Holds(t, lcrasync.Spec, checktest.Sizes(7, 7), checktest.MaxStates(5)) },
		"vacuous":       func(t testing.TB) { checktest.Holds(t, sound, checktest.Properties("flies")) },
		"but it holds":  func(t testing.TB) { checktest.Violates(t, sound, "within") },
		"no violation was found": func(t testing.TB) {
			checktest.ViolatesOnSamples(t, sound, "within", checktest.Runs(5))
		},
		"never exercised flies": func(t testing.TB) {
			checktest.SurvivesHunt(t, sound, checktest.Properties("flies"), checktest.MaxStates(50), checktest.Seed(2))
		},
		"unknown property":   func(t testing.TB) { checktest.Violates(t, sound, "witihn") },
		"unknown parameter":  func(t testing.TB) { checktest.Holds(t, sound, checktest.Param("k", "1")) },
		"divide by zero":     func(t testing.TB) { checktest.Holds(t, climbing(map[string]int{"step": 0})) },
		"claims no property": func(t testing.TB) { checktest.HoldsOnSamples(t, spec.Machine("bare", stairs{}), checktest.Runs(1)) },
		"could not be saved": func(t testing.TB) {
			checktest.Holds(t, lcr.Spec, checktest.UIDs(topology.Identical()), checktest.SaveIn(blocked))
		},
		"violates leader-ele": func(t testing.TB) {
			checktest.Holds(t, lcrasync.Spec, checktest.Faults(model.Faults{Loss: 1}), checktest.SaveIn(filepath.Dir(blocked)))
		},
	} {
		assert.Contains(t, failureOf(test), why)
	}
}

// counter counts up to its limit or, if that is 0 or the size is its weak one, for ever, modulo any period.
type counter struct {
	model.NoComponents[[2]int]
	limit, weakSize, period int
}

func (counter) StartShared(n int, _ model.Coin) [2]int { return [2]int{n, 0} }

func (c counter) SharedMoves(s [2]int, offer func(string, [2]int)) {
	if s[1] < c.limit || c.limit == 0 || s[0] == c.weakSize {
		offer("count", [2]int{s[0], (s[1] + 1) % cmp.Or(c.period, math.MaxInt)})
	}
}

func reaches(count int) properties.Condition {
	return properties.Shared(func(s [2]int) bool { return s[1] >= count })
}

func TestSamplesPassOnlyOnWhatTheyJudged(t *testing.T) {
	endless, never := counter{}, reaches(1e9)
	for _, c := range []struct {
		machine counter
		claim   properties.Property
		failure string
	}{
		{counter{limit: 5}, properties.Termination(), ""},
		{endless, properties.Termination(), "n = 1 was given up"},
		{counter{limit: 5, weakSize: 2}, properties.Termination(), "n = 2 was given up"},
		{counter{limit: 5, weakSize: 2}, properties.AtEnd("c", reaches(5)), "no run with n = 2"},
		{endless, properties.Invariant("c", reaches(0)), ""},
		{endless, properties.Invariant("c", reaches(0)).Given(never), "no run exercised"},
		{endless, properties.Sometimes("c", never), "no run exercised"},
		{endless, properties.Eventually("c", reaches(9)), ""},
		{endless, properties.Eventually("c", never), "given up"},
		{endless, properties.EventuallyAlways("c", reaches(9)), ""},
		{endless, properties.EventuallyAlways("c", never), "given up"},
		{endless, properties.AlwaysEventually("c", never), "given up"},
		{endless, properties.LeadsTo("c", reaches(2), reaches(9)), ""},
		{endless, properties.LeadsTo("c", reaches(2), never), "given up"},
	} {
		failure := failureOf(func(t testing.TB) {
			checktest.HoldsOnSamples(t, spec.Machine("counter", c.machine, c.claim),
				checktest.Sizes(1, 3), checktest.Runs(3), checktest.MaxRounds(50))
		})
		assert.Equal(t, c.failure == "", failure == "", "%s: %s", c.claim.Claim().Statement, failure)
		assert.Contains(t, failure, c.failure)
	}
}

func TestStaysFixedFailsUnlessItProvesTheProperty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bug.json")
	far := properties.AtEnd("far", reaches(5))
	require.NoError(t, checktest.Violates(t, spec.Machine("counter", counter{limit: 2}, far), "far", checktest.Sizes(1, 1)).Trace.Save(path))
	checktest.StaysFixed(t, spec.Machine("counter", counter{limit: 5}, far), path)
	endless := spec.Machine("counter", counter{}, far)
	cyclic := spec.Machine("counter", counter{period: 4}, far)
	assert.Regexp(t, "not proved.*no run ends", failureOf(func(t testing.TB) { checktest.StaysFixed(t, cyclic, path) }))
	late := &recorder{deadline: time.Now().Add(50 * time.Millisecond)}
	assert.Regexp(t, "not proved.*stopped early", late.run(func(t testing.TB) { checktest.StaysFixed(t, endless, path) }))
}

func TestTheDeadlineFailsATestInTime(t *testing.T) {
	for _, endless := range []func(testing.TB){
		func(t testing.TB) { checktest.Holds(t, lcrasync.Spec, checktest.Sizes(1, 10), checktest.Workers(1)) },
		func(t testing.TB) { checktest.HoldsOnSamples(t, lcr.Spec, checktest.Runs(1e9), checktest.Workers(1)) },
	} {
		late := &recorder{deadline: time.Now().Add(50 * time.Millisecond)}
		assert.Contains(t, late.run(endless), "the test's deadline is near")
	}
}

func TestShort(t *testing.T) {
	short := flag.Lookup("test.short").Value
	defer func(was string) { require.NoError(t, short.Set(was)) }(short.String())
	for setting, want := range map[string][2]int{"false": {4, 20}, "true": {2, 2}} {
		require.NoError(t, short.Set(setting))
		assert.Len(t, checktest.Holds(t, lcr.Spec, checktest.Sizes(1, 4), checktest.ShortSizes(1, 2)).Sizes, want[0])
		sampled := checktest.HoldsOnSamples(t, lcr.Spec, checktest.Sizes(3, 3), checktest.Runs(20))
		assert.EqualValues(t, want[1], sampled.Sizes[0].Instances.Int64())
	}
}
