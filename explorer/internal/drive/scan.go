package drive

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
	"github.com/recount-checker/recount/model/kernel"
)

// sliceTime is about how much work passes between two chances to save, and so how much a signal throws away.
const sliceTime = 400 * time.Millisecond

// scan is a pass under way.
type scan struct {
	pass
	next uint64
	// covered is where the cursor counts the scan's progress. It is nil for a scan that only looks for a
	// counterexample, and counts for nothing else.
	covered *uint64
}

// maxSteps returns the length that a counterexample must not exceed to be of interest, or -1.
func (s *scan) maxSteps() int {
	if least := s.Record.Least; least != nil && least.Faults <= s.setting.Faults.Total() {
		return least.Trace.Len()
	}
	return -1
}

// resize steers the length of slices towards sliceTime.
func resize(length uint64, took time.Duration, most uint64) uint64 {
	const fastestGrowth = 16
	factor := min(float64(sliceTime)/float64(took+1), fastestGrowth)
	return max(1, min(uint64(float64(length)*factor), most))
}

func (s *scan) sweep(ctx context.Context) error {
	engine := sweep.New(s.Job, s.instances, s.Workers).Within(s.Memory)
	// Rings that differ only in their last six UIDs share most of their work, so a long slice keeps them together.
	const stretch = 720
	for length := uint64(stretch); s.next < s.end && s.Record.Stopped == ""; {
		began, count := time.Now(), min(length, s.end-s.next)
		if count > stretch && s.next+count < s.end {
			count -= (s.next + count) % stretch
		}
		outcome, err := engine.Range(ctx, s.next, s.next+count, s.maxSteps())
		if err != nil {
			return err
		}
		if outcome.Stopped != "" {
			s.Record.Stopped = outcome.Stopped
			s.suspect(count)
			if err = s.offer(&outcome); err != nil || s.Checkpoint == "" { // Only saved work will be relied on.
				return err
			}
			return engine.Recheck()
		}
		if err = s.absorb(&outcome, count); err != nil {
			return err
		}
		length = resize(length, time.Since(began), 1<<50)
		if s.next == s.end && s.Record.Least == nil {
			if err = engine.Recheck(); err != nil {
				return err
			}
		}
		s.saveIfDue()
	}
	return nil
}

// search explores each instance's state graph: a large one on all workers, and small ones side by side.
func (s *scan) search(ctx context.Context) error {
	const longestBatch = 4096
	defer limit.Share(ctx, &s.Job.Overfull)()
	if s.Checkpoint != "" { // A search that is stopped goes on to save itself.
		defer limit.Wait()()
	}
	for length := uint64(1); s.next < s.end && s.Record.Stopped == ""; {
		began, count := time.Now(), min(length, s.end-s.next)
		var err error
		complete := true
		// A limit on states applies to the running total, so instances must then go in turn.
		if count < 2*uint64(s.Workers) || s.MaxStates > 0 {
			count, err = 1, s.searchAlone(ctx)
		} else {
			complete, err = s.searchBatch(ctx, count)
		}
		if err != nil {
			return err
		}
		if length = resize(count, time.Since(began), longestBatch); !complete {
			length = 1
		}
		if s.covered != nil && s.Record.Stopped == "" {
			s.saveIfDue()
		}
	}
	return nil
}

func (s *scan) explore(ctx context.Context, index uint64, search job.Search) (job.Outcome, error) {
	plan := s.Job.Plan
	sys, err := plan.SystemIn(s.instances.At(index), s.setting)
	if err != nil {
		return job.Outcome{}, err
	}
	search.Job, search.System = s.Job, sys
	outcome, err := engine.Instance(ctx, search)
	if outcome.Finding != nil {
		outcome.Finding.Instance = index
	}
	return outcome, err
}

func (s *scan) searchAlone(ctx context.Context) error {
	search := job.Search{Workers: s.Workers, Memory: s.Memory, MaxStates: s.MaxStates, MaxSteps: s.maxSteps()}
	search.Alone = records.Capped(s.instances.Count()) == 1
	limitReached := fmt.Sprintf("the limit of %s states was reached", humanize.Comma(int64(s.MaxStates)))
	if s.covered != nil {
		search.Snapshots, search.TrustStored = s.snapshots(ctx), s.trusted()
	}
	// The limit is on the total of the states that are counted, and on each other search alone.
	if s.covered != nil && s.rank == counted {
		if used := s.statesSoFar(); s.MaxStates > 0 && used >= s.MaxStates {
			s.Record.Stopped = limitReached
			return nil
		} else if s.MaxStates > 0 {
			search.MaxStates -= used
		}
	}
	outcome, err := s.explore(ctx, s.next, search)
	if err != nil {
		return err
	}
	if outcome.Stopped == "" {
		s.Job.Instances.Add(1)
		return s.absorb(&outcome, 1)
	}
	s.Record.Stopped = outcome.Stopped
	s.suspect(1)
	if search.MaxStates > 0 && outcome.States >= search.MaxStates && !outcome.OutOfMemory && ctx.Err() == nil {
		s.Record.Stopped = limitReached // The engine knows only what was left of the limit.
	}
	if s.covered != nil {
		if s.rank != counted {
			outcome.Coverage, outcome.Depth = outcome.Uncounted(), -1
		}
		s.saver.stoppedIn(s.n, &outcome)
	}
	return s.offer(&outcome)
}

// searchBatch absorbs the outcomes in order, up to the first that was stopped. That instance then goes alone, with
// all the memory and a snapshot.
func (s *scan) searchBatch(ctx context.Context, count uint64) (complete bool, err error) {
	search := job.Search{Workers: 1, Memory: s.Memory / uint64(s.Workers), MaxSteps: s.maxSteps()}
	outcomes, errs := make([]job.Outcome, count), make([]error, count)
	var taken atomic.Uint64
	var halt atomic.Bool
	kernel.Parallel(s.Workers, func(int) {
		for !halt.Load() {
			i := taken.Add(1) - 1
			if i >= count {
				return
			}
			outcomes[i], errs[i] = s.explore(ctx, s.next+i, search)
			if errs[i] != nil || outcomes[i].Stopped != "" {
				halt.Store(true)
			}
		}
	})
	for i := range outcomes {
		if errs[i] != nil || outcomes[i].Stopped != "" {
			s.Job.Overfull.Store(false)
			return false, errs[i]
		}
		s.Job.Instances.Add(1)
		if err = s.absorb(&outcomes[i], 1); err != nil {
			return false, err
		}
	}
	return true, nil
}

// absorb takes in the outcome of the next count instances.
func (s *scan) absorb(outcome *job.Outcome, count uint64) error {
	if len(outcome.Undecided) > 0 {
		s.suspect(count)
	}
	s.next += count
	if err := s.offer(outcome); err != nil || s.covered == nil {
		return err
	}
	*s.covered += count
	return s.add(outcome.Coverage, count)
}

// suspect notes that a limit stopped the work on one of the next count instances, unless it stopped any before.
func (s *scan) suspect(count uint64) {
	if s.Unfinished != nil {
		return
	}
	plan, first := s.Job.Plan, s.next
	s.Unfinished = func(yield func(*kernel.System) bool) {
		for index := first; index < first+count; index++ {
			if sys, err := plan.SystemIn(s.instances.At(index), s.setting); err != nil || !yield(sys) {
				return
			}
		}
	}
}

func (d *Driver) statesSoFar() (states uint64) {
	for i := range d.Record.Sizes {
		states += d.Record.Sizes[i].States
	}
	return states
}
