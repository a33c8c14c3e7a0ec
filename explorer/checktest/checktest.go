// Package checktest checks algorithms inside go test:
//
//	func TestLCR(t *testing.T) {
//		checktest.Holds(t, lcr.Spec, checktest.Sizes(1, 8))
//		checktest.HoldsOnSamples(t, lcr.Spec)
//		checktest.Violates(t, lcr.Spec.Variant("forward-all"), "unique-leader")
//		checktest.StaysFixed(t, lcr.Spec, "testdata")
//	}
//
// Like testify's require, a helper stops the test when it fails. An unexpected violation prints its trace and the
// command that replays it, and saves it under testdata, where [StaysFixed] makes it a regression test.
//
// Every helper gives up shortly before the test's deadline. Under -short, sampling makes a tenth of its runs. An
// exhaustive check never covers less than it is asked to, so say with [ShortSizes] what it should cover then.
package checktest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/hunt"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/properties/spec"
)

// Holds requires that the properties hold on everything in the scope. A check that is unfinished or vacuous fails.
func Holds(t testing.TB, algorithm spec.Spec, options ...Option) *explorer.Result {
	t.Helper()
	c := configure(options)
	result := c.explore(t, algorithm, c.check)
	if result.Verdict == explorer.Violated {
		c.failWith(t, result)
	}
	if result.Verdict != explorer.Holds {
		t.Fatalf("%s is not proved: %s\nscope: %s", result.Algorithm, result.Reason, result.Scope)
	}
	logCoverage(t, result)
	return result
}

// HoldsOnSamples requires that sampling finishes, judges every property at every size, and finds no violation. That
// proves nothing, but it reaches sizes that [Holds] cannot. A property that no run exercises fails, and so does one of
// liveness or cost if a run is given up before meeting it. The seed is fixed unless [Seed] gives another, so the test
// is never flaky.
func HoldsOnSamples(t testing.TB, algorithm spec.Spec, options ...Option) *explorer.Result {
	t.Helper()
	c := configure(options)
	seen := newEvidence()
	result := c.explore(t, algorithm, func(ctx context.Context, algorithm spec.Spec) (*explorer.Result, error) {
		return c.sample(job.WithObserver(ctx, seen.add), algorithm)
	})
	if result.Verdict == explorer.Violated {
		c.failWith(t, result)
	}
	made := 0
	for _, size := range result.Sizes {
		made += int(size.Instances.Int64())
	}
	if made < c.runs {
		t.Fatalf("%s made only %d of %d runs: %s", result.Algorithm, made, c.runs, result.Reason)
	}
	if len(result.Properties) == 0 {
		t.Fatalf("%s claims no property, so sampling it tests nothing", result.Algorithm)
	}
	if gaps := seen.gaps(result); gaps != nil {
		t.Fatalf("%s is not judged by its samples:\n%s\nscope: %s", result.Algorithm, strings.Join(gaps, "\n"), result.Scope)
	}
	logCoverage(t, result)
	return result
}

// Violates requires that an exhaustive check refutes the named property, and returns the least counterexample.
func Violates(t testing.TB, algorithm spec.Spec, property string, options ...Option) *explorer.Counterexample {
	t.Helper()
	c := configure(append(slices.Clip(options), Properties(property)))
	return refutation(t, c.explore(t, algorithm, c.check), property)
}

// ViolatesOnSamples requires that sampling refutes the named property, and returns the shrunk counterexample. It
// stops at the first violation, so -short does not cut its runs.
func ViolatesOnSamples(t testing.TB, algorithm spec.Spec, property string, options ...Option) *explorer.Counterexample {
	t.Helper()
	c := configure(append(slices.Clip(options), Properties(property), func(c *config) { c.allRuns = true }))
	return refutation(t, c.explore(t, algorithm, c.sample), property)
}

// SurvivesHunt requires that a hunt finds no violation. That proves nothing, but it reaches depths that [Holds] cannot.
// The hunt lasts a million states unless [MaxStates] says otherwise, and a tenth of that under -short. It has one worker
// unless [Workers] gives more, so the test is never flaky. A property whose premise it never meets fails.
func SurvivesHunt(t testing.TB, algorithm spec.Spec, options ...Option) *explorer.Result {
	t.Helper()
	c := configure(options)
	if c.maxStates = cmp.Or(c.maxStates, 1_000_000); testing.Short() {
		c.maxStates = (c.maxStates + 9) / 10
	}
	result := c.explore(t, algorithm, c.hunt)
	switch {
	case result.Verdict == explorer.Violated:
		c.failWith(t, result)
	case result.Stopped:
		t.Fatalf("%s was not hunted for all its %d states: %s", result.Algorithm, c.maxStates, result.Reason)
	case len(result.Properties) == 0 || result.Coverage.States == 0:
		t.Fatalf("%s has no property or no state, so hunting it tests nothing", result.Algorithm)
	case len(result.Unexercised.Premises) > 0:
		t.Fatalf("%s is not judged by its hunt, which never exercised %s\nscope: %s",
			result.Algorithm, strings.Join(result.Unexercised.Premises, ", "), result.Scope)
	}
	logCoverage(t, result)
	return result
}

// ViolatesOnHunt requires that a hunt refutes the named property, and returns the shrunk counterexample. It gives up
// after 50 million states unless [MaxStates] says otherwise.
func ViolatesOnHunt(t testing.TB, algorithm spec.Spec, property string, options ...Option) *explorer.Counterexample {
	t.Helper()
	c := configure(append(slices.Clip(options), Properties(property)))
	c.maxStates = cmp.Or(c.maxStates, 50_000_000)
	return refutation(t, c.explore(t, algorithm, c.hunt), property)
}

func refutation(t testing.TB, result *explorer.Result, property string) *explorer.Counterexample {
	t.Helper()
	switch result.Verdict {
	case explorer.Violated:
		if found := result.Counterexample; found.Property != property { // An object has panicked.
			t.Fatalf("%s should violate %s, but first violates %s:\n%s", result.Algorithm, property, found.Property, shown(found.Trace))
		}
	case explorer.Holds:
		t.Fatalf("%s should violate %s, but it holds\nscope: %s", result.Algorithm, property, result.Scope)
	default:
		t.Fatalf("%s should violate %s, but no violation was found: %s\nscope: %s",
			result.Algorithm, property, result.Reason, result.Scope)
	}
	return result.Counterexample
}

func (c *config) check(ctx context.Context, algorithm spec.Spec) (*explorer.Result, error) {
	return explorer.Check(ctx, algorithm, explorer.Options{
		Scope: c.scope, Reduce: c.reduce, Workers: c.workers, MaxStates: c.maxStates, MaxRounds: c.maxRounds,
	})
}

func (c *config) sample(ctx context.Context, algorithm spec.Spec) (*explorer.Result, error) {
	return sample.Run(ctx, algorithm, sample.Options{
		Scope: c.scope, Runs: c.runs, Seed: c.seed, Workers: c.workers, MaxRounds: c.maxRounds,
	})
}

func (c *config) hunt(ctx context.Context, algorithm spec.Spec) (*explorer.Result, error) {
	return hunt.Run(ctx, algorithm, hunt.Options{Scope: c.scope, Seed: c.seed, Workers: cmp.Or(c.workers, 1), MaxStates: c.maxStates})
}

// explore runs an explorer within the test's time, and fails on an error.
func (c *config) explore(
	t testing.TB, algorithm spec.Spec, run func(context.Context, spec.Spec) (*explorer.Result, error),
) *explorer.Result {
	t.Helper()
	ctx, cancel := untilDeadline(t)
	defer cancel()
	result, err := run(ctx, algorithm)
	if fault, ok := errors.AsType[*explorer.ModelError](err); ok && fault.Trace != nil {
		t.Fatalf("%v\nThis run leads there:\n%s", err, shown(fault.Trace))
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

// untilDeadline leaves time to report before go test kills the whole binary. The context itself has no deadline,
// which would tell a check to take on a job that is far too large instead of refusing it at once.
func untilDeadline(t testing.TB) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(t.Context())
	stop := func() bool { return false }
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, set := timed.Deadline(); set {
			left, late := time.Until(deadline), errors.New("the test's deadline is near: raise go test's -timeout")
			stop = time.AfterFunc(left-min(left/4, 10*time.Second), func() { cancel(late) }).Stop
		}
	}
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func logCoverage(t testing.TB, result *explorer.Result) {
	t.Helper()
	var gaps []string
	never := result.Unexercised
	for i, names := range [][]string{never.MessageKinds, never.Actions, never.Premises} {
		if len(names) > 0 {
			gaps = append(gaps, fmt.Sprintf("%s %s", []string{"messages", "actions", "properties"}[i], strings.Join(names, ", ")))
		}
	}
	if gaps != nil {
		t.Logf("%s never exercised: %s", result.Algorithm, strings.Join(gaps, "; "))
	}
}
