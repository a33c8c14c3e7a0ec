// Package job is the contract between the explorer's driver and its engines: what to search, and what came of it.
// Engines report facts. Only the driver turns them into a verdict.
package job

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

// Job is what every search of one check shares.
type Job struct {
	Plan *spec.Plan
	// PartialOrder, Symmetry and Stale allow those reductions. An engine applies one only where it is sound, and under
	// Thrifty only where it saves work.
	PartialOrder, Symmetry, Stale, Thrifty bool
	// MaxRounds cuts a synchronous run. Zero means well above the plan's round bound: see RoundLimit.
	MaxRounds int
	// Instances and States count work done, for the progress display. Engines add to them in batches.
	Instances, States atomic.Uint64
	// Overfull says that the process was measured to be at its memory limit, whatever a search's own estimate says.
	Overfull atomic.Bool
	fills    atomic.Uint64
}

// Repeats returns how many times to call a user's function for the next memo entry, to catch an impure one: many
// times while the tables are small, and then fewer.
func (j *Job) Repeats() int {
	if j.fills.Load() > 20_000 {
		return 1
	}
	if j.fills.Add(1) > 256 {
		return 2
	}
	return 64
}

// Search asks for the whole state graph of one instance.
type Search struct {
	*Job
	// System holds the instance and the setting to search, which may have fewer faults than the plan's.
	System  *kernel.System
	Workers int
	// Memory is the most bytes that the search may hold, and MaxStates the most states. Zero is no limit.
	Memory, MaxStates uint64
	// MaxSteps, if not negative, says that only a counterexample of at most so many steps is of interest, since
	// another instance has one of that length. The search may stop once it has ruled those out.
	MaxSteps int
	// Alone says that there is no other instance, so that which of the shortest counterexamples is found need not be the
	// same as under a MaxSteps.
	Alone bool
	// Snapshots is nil unless the search should save and resume.
	Snapshots Snapshots
	// TrustStored resumes a snapshot although its steps and conditions now give other results. It is still
	// [ErrChanged] if the stored states can no longer be read.
	TrustStored bool
}

// Snapshots stores the progress of one search. The driver makes saving atomic, and checks integrity and that the
// snapshot belongs to this job and instance.
type Snapshots interface {
	// Resume returns what the last Save wrote, or nil.
	Resume() io.Reader
	// Due reports whether it is time to save. A search also saves when it is stopped.
	Due() bool
	// Save stores what write writes: a snapshot that holds so many states.
	Save(states uint64, write func(io.Writer) error) error
}

// ErrChanged says that a snapshot was made by an algorithm that behaves differently.
var ErrChanged = errors.New("the algorithm has changed since it was saved")

// ErrBranches says that a synchronous algorithm flipped a coin, so its runs need a search, not a sweep.
var ErrBranches = errors.New("the algorithm flips coins")

// ErrRevokes says that a node went back on a decision, which only the plain semantics remembers.
var ErrRevokes = errors.New("a node revokes its decision")

// Outcome is what came of a search or of part of a sweep.
type Outcome struct {
	Coverage
	// Finding is the least violation, by steps, then claim, then instance. The tally then covers the levels up to it.
	Finding *Finding
	// Stopped says why the work was cut short, as in "the limit of 1,000 states was reached". When the context is
	// done, it is the text of context.Cause.
	Stopped string
	// OutOfMemory and OutOfStates say that the limit on memory or on states was what stopped it.
	OutOfMemory, OutOfStates bool
	// Depth, for a stopped search, is the number of steps up to which every state was judged, or -1.
	Depth int
}

// Finding is a run that an engine believes to violate a claim. The driver re-executes its actions and coins.
type Finding struct {
	// Claim indexes the plan's claims, and Instance the space of a sweep.
	Claim    int
	Instance uint64
	Run      kernel.Run
}

// UserError is an error in the user's code, with the run that leads to the state in which it happens.
type UserError struct {
	Err    error
	System *kernel.System
	Run    kernel.Run
}

func (f *UserError) Error() string { return f.Err.Error() }
func (f *UserError) Unwrap() error { return f.Err }
