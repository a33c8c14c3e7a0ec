// Package drive takes a check through its sizes and instances: it hands them to the engines, finds the least
// counterexample, and saves and resumes progress.
package drive

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/big"
	"sync/atomic"
	"time"

	"github.com/recount-checker/recount/explorer/internal/drive/oblivious"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

// Driver runs one check. Set the exported fields, and call Prepare and then Run.
type Driver struct {
	Job       *job.Job
	Record    *records.Record
	Workers   int
	Memory    uint64
	MaxStates uint64
	// Checkpoint is where progress is saved every so often. Rescue is where it is saved, failing that, if the
	// memory limit is reached.
	Checkpoint, Rescue string
	Every              time.Duration
	// Measure, if set, is shown the tally of each stretch of instances. The check then refuses an algorithm that flips
	// coins, with job.ErrBranches.
	Measure func(instances sweep.Instances, tally *job.Coverage) error
	// Settled, if set, is kept up to date.
	Settled *records.Settled

	// Size is the one being checked, and Total the instances of all sizes in this shard.
	Size  atomic.Int64
	Total uint64
	// Resumed is what the checkpoint held, and SavedIn the folder that holds the progress of a stopped check.
	Resumed uint64
	SavedIn string
	Notes   job.Names
	// Unfinished, if set, yields the instances among which a limit first stopped the work.
	Unfinished iter.Seq[*kernel.System]

	spaces map[int]*topology.Space
	// patient says that the check may take more than about a day.
	patient bool
	cursor  cursor
	saver   saver
}

// cursor is the position within the first size that is not done. Its JSON is a stored format.
type cursor struct {
	// Done counts the sizes that are.
	Done int `json:"done"`
	// Covered counts this shard's instances of the size that are.
	Covered uint64 `json:"covered"`
	// Images counts those of their images that are.
	Images uint64 `json:"images,omitempty"`
	// Branches says that the synchronous algorithm flips coins at this size.
	Branches bool `json:"branches,omitempty"`
}

// Run covers what is left of the job, and leaves the outcome in the record.
func (d *Driver) Run(ctx context.Context) error {
	if err := d.resume(); err != nil {
		return err
	}
	defer d.saver.close()
	sizes := d.Job.Plan.Sizes
	for !d.Record.Finished && d.Record.Stopped == "" {
		d.Size.Store(int64(sizes[d.cursor.Done]))
		d.Settled.Note(d.Record, sizes[d.cursor.Done])
		if err := d.checkSize(ctx, sizes[d.cursor.Done]); err != nil && d.disown(err) {
			continue
		} else if errors.Is(err, job.ErrChanged) {
			return fmt.Errorf("cannot resume the checkpoint in %s: %w", d.Checkpoint, err)
		} else if err != nil {
			return err
		}
		if d.Record.Stopped == "" {
			d.cursor = cursor{Done: d.cursor.Done + 1}
			d.Record.Finished = d.Record.Least != nil || d.cursor.Done == len(sizes)
		}
	}
	d.saveAtExit()
	return nil
}

// checkSize covers this shard's instances of one size, then the other placements if they can be told apart from those,
// and then what the scope leaves open.
func (d *Driver) checkSize(ctx context.Context, n int) error {
	space, err := d.space(n)
	if err != nil {
		return err
	}
	delete(d.spaces, n)
	c := &sizeCheck{Driver: d, n: n, space: space, plan: d.Job.Plan}
	defer func() { d.Job.Plan = c.plan }()
	c.lo, c.hi = d.share(space.Count())
	told := c.begin()
	for _, stage := range []func(context.Context, *oblivious.Told) error{c.coverInstances, c.coverImages, c.widen} {
		if err = stage(ctx, told); err != nil || d.Record.Stopped != "" {
			return err
		}
	}
	d.Record.Size(n).Told = nil
	return nil
}

// share returns this shard's range of instances.
func (d *Driver) share(count *big.Int) (lo, hi uint64) {
	boundary := func(shard int) uint64 {
		index := new(big.Int).Mul(count, big.NewInt(int64(shard)))
		return records.Capped(index.Div(index, big.NewInt(int64(d.Record.Shards))))
	}
	return boundary(d.Record.Shard), boundary(d.Record.Shard + 1)
}

func (d *Driver) space(n int) (*topology.Space, error) {
	if space := d.spaces[n]; space != nil {
		return space, nil
	}
	return d.Job.Plan.Space(n)
}
