package sweep_test

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/franklin"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func long() bool { return os.Getenv("RECOUNT_LONG") != "" }

// cases returns how many random cases a test should try.
func cases(usual uint64) uint64 {
	if long() {
		return 5 * usual
	}
	return usual
}

func prepare(t testing.TB, s spec.Spec, scope spec.Scope) (*job.Job, *topology.Space) {
	plan, err := s.Plan(scope)
	require.NoError(t, err)
	space, err := plan.Space(plan.Sizes[len(plan.Sizes)-1])
	require.NoError(t, err)
	return &job.Job{Plan: plan}, space
}

// seasoned spends the job's many repeats, which are slow and find nothing in a pure algorithm.
func seasoned(j *job.Job) *job.Job {
	for j.Repeats() > 1 {
		continue
	}
	return j
}

// drive covers a range in slices of random length up to most, as the driver does, and describes all that came of it.
func drive(t *testing.T, s *sweep.Sweep, lo, hi, most uint64, random *rand.Rand) (job.Outcome, string) {
	var total job.Outcome
	for maxSteps := -1; lo < hi; {
		next := hi
		if most > 0 {
			next = min(hi, lo+1+random.Uint64N(most))
		}
		outcome, err := s.Range(t.Context(), lo, next, maxSteps)
		if fault, ok := errors.AsType[*job.UserError](err); ok {
			return total, fmt.Sprintf("fault %v on %v after %d steps", err, fault.System.Instance().UIDs, fault.Run.Len())
		}
		require.NoError(t, err)
		total.Add(outcome.Coverage)
		if f := outcome.Finding; f != nil && (maxSteps < 0 || f.Run.Len() < maxSteps || f.Claim < total.Finding.Claim) {
			total.Finding, maxSteps = f, f.Run.Len()
		}
		lo = next
	}
	if f := total.Finding; f != nil {
		return total, fmt.Sprintf("claim %d fails on instance %d in %d steps, lasso %t from %d",
			f.Claim, f.Instance, f.Run.Len(), f.Run.Lasso, f.Run.LoopStart)
	}
	return total, fmt.Sprintf("%+v", total.Coverage)
}

// agree requires every way of sweeping a range to give what the plain path does on one worker, and returns that.
func agree(t *testing.T, j *job.Job, space *topology.Space, lo, hi uint64) job.Outcome {
	name := fnv.New64()
	_, _ = name.Write([]byte(j.Plan.Name))
	random := rand.New(rand.NewPCG(name.Sum64(), 0))
	outcome, want := drive(t, sweep.New(j, space, 1).Plainly(), lo, hi, 0, random)
	for _, workers := range []int{1, 2, 8} {
		s, most := sweep.New(j, space, workers).Bundling(2+random.IntN(3)), []uint64{0, 0, 7, hi}[random.IntN(4)]
		if workers > 1 && random.IntN(3) == 0 {
			s.Cramped([]int{1, 12, 60}[random.IntN(3)])
		}
		_, got := drive(t, s, lo, hi, most, random)
		require.Equal(t, want, got, "%s on %d workers", j.Plan.Name, workers)
	}
	return outcome
}

func TestDifferentialRandomTables(t *testing.T) {
	findings := uint64(0)
	for seed := range cases(60) {
		n := 1 + int(seed%5)
		j, space := prepare(t, oracle.Sync.Case(seed).Spec, spec.Sizes(n, n))
		j.MaxRounds = []int{0, 0, 1, 4}[seed%4]
		if agree(t, seasoned(j), space, 0, space.Count().Uint64()).Finding != nil {
			findings++
		}
	}
	require.InDelta(t, 0.5, float64(findings)/float64(cases(60)), 0.35)
}

// Claims that fail on few instances, late in the order, are what a sweep could miss.
func TestDifferentialRareViolations(t *testing.T) {
	late, holding := 0, 0
	for seed := range cases(60) {
		j, space := prepare(t, randomRelay(seed), spec.Scope{})
		j.MaxRounds = []int{0, 0, 0, 0, 0, 0, 5}[seed%7]
		count := space.Count().Uint64()
		lo := seed % 2 * (seed % count)
		switch f := agree(t, seasoned(j), space, lo, min(count, lo+120)).Finding; {
		case f == nil:
			holding++
		case f.Instance > lo+5:
			late++
		}
	}
	require.Greater(t, late, 2)
	require.Greater(t, holding, 10)
}

// The tables without bundles, which the tests above compare with the plain path, are quick enough to be the reference
// on rings that have many bundles of each width.
func TestDifferentialBundles(t *testing.T) {
	bundled, late := uint64(0), 0
	for seed := range cases(40) {
		j, space := prepare(t, randomRelay(seed), spec.Scope{})
		if space.Count().Uint64() > 720 || !space.At(0).Network.IsRing() || j.Plan.Sizes[0] < 5 {
			continue
		}
		j, space = prepare(t, randomRelay(seed), spec.Sizes(j.Plan.Sizes[0]+1, j.Plan.Sizes[0]+1))
		j.MaxRounds = 60
		random, count := rand.New(rand.NewPCG(seed, 0)), space.Count().Uint64()
		_, want := drive(t, sweep.New(seasoned(j), space, 1).Bundling(0), 0, count, 0, random)
		for _, workers := range []int{1, 2, 8} {
			s := sweep.New(j, space, workers).Bundling(2 + random.IntN(4))
			outcome, got := drive(t, s, 0, count, choose(random, 0, count), random)
			require.Equal(t, want, got, "%s on %d workers", j.Plan.Name, workers)
			if bundled += s.Vouched(); s.Vouched() > 0 && outcome.Finding != nil {
				late++
			}
		}
	}
	require.Greater(t, bundled, uint64(300))
	require.Positive(t, late)
}

// HS's runs are long, and Franklin's take different numbers of rounds in the lanes of one bundle.
func TestDifferentialWidestBundles(t *testing.T) {
	for _, algorithm := range []spec.Spec{hs.Spec, franklin.Spec} {
		j, space := prepare(t, algorithm, spec.Sizes(13, 13))
		const lo, hi = 200_000_000, 200_003_000
		_, want := drive(t, sweep.New(seasoned(j), space, 1).Bundling(0), lo, hi, 0, nil)
		s := sweep.New(j, space, 1)
		_, got := drive(t, s, lo, hi, 0, nil)
		require.Equal(t, want, got)
		require.EqualValues(t, 3*720, s.Vouched()*s.Lanes())
	}
}
