package drive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/recount-checker/recount/explorer/internal/checkpoint"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/report"
)

// progress is the JSON of a checkpoint.
type progress struct {
	Record *report.Record `json:"record"`
	Cursor cursor         `json:"cursor"`
	// SnapshotStates, if not zero, says that a snapshot of the next instance's search follows.
	SnapshotStates uint64 `json:"snapshot_states,omitempty"`
}

// saver is the state of a driver's checkpointing.
type saver struct {
	store *checkpoint.Store
	dir   string
	due   time.Time
	// snapshot is the loaded one, until the search takes it.
	snapshot io.Reader
	// snapshotAt is where the cursor stood when the stored checkpoint's snapshot was made, if it has one.
	snapshotAt *cursor
	// partial is what a stopped search had covered. It is reported but never saved, as resuming covers it again.
	partial     *report.Size
	outOfMemory bool
}

func (s *saver) close() {
	if s.store != nil {
		s.store.Close()
	}
}

func (s *saver) stoppedIn(n int, outcome *job.Outcome) {
	s.partial, s.outOfMemory = &report.Size{N: n, Tally: outcome.Tally}, outcome.OutOfMemory
	s.partial.Instances = 0
	if outcome.Depth >= 0 {
		s.partial.Depth = &outcome.Depth
	}
}

func (d *Driver) open(dir string) (err error) {
	if d.Record.Job.Behaviour == "" {
		if err = d.Record.Job.Fingerprint(d.Job.Plan); err != nil {
			return err
		}
	}
	d.saver.dir = dir
	if d.saver.store, err = checkpoint.Open(dir); err != nil {
		return fmt.Errorf("cannot keep a checkpoint in %s: %w", dir, err)
	}
	return nil
}

func (d *Driver) resume() error {
	if d.Checkpoint == "" {
		return nil
	}
	if err := d.open(d.Checkpoint); err != nil {
		return err
	}
	var stored progress
	snapshot, err := d.saver.store.Load(&stored)
	if err == nil && snapshot == nil {
		if err = d.save(0, nil); err != nil {
			d.saver.close()
			return fmt.Errorf("cannot keep a checkpoint in %s: %w", d.Checkpoint, err)
		}
		return nil
	}
	if err == nil {
		err = d.adopt(&stored, snapshot)
	}
	if err != nil {
		d.saver.close()
		return fmt.Errorf("cannot resume the checkpoint in %s, which is left as it is: %w", d.Checkpoint, err)
	}
	return nil
}

func (d *Driver) adopt(stored *progress, snapshot io.Reader) error {
	was := stored.Record
	if was == nil || stored.Cursor.Done < 0 {
		return errors.New("it is damaged")
	}
	if err := d.Record.Job.Match(&was.Job); err != nil {
		return err
	}
	if was.Shard != d.Record.Shard || was.Shards != d.Record.Shards {
		return fmt.Errorf("it belongs to another job: shard %d/%d", was.Shard, was.Shards)
	}
	if was.Job.Build.Executable != d.Record.Job.Build.Executable {
		d.Notes.Add("the checkpoint was saved by another build, which behaved the same in every comparison made; " +
			"if the algorithm or a property was edited since, check afresh")
	}
	d.Record.Sizes, d.Record.Least, d.Record.Finished, d.cursor = was.Sizes, was.Least, was.Finished, stored.Cursor
	d.Record.Job.Build = was.Job.Build // The oldest work decides whether later runs give that note.
	if stored.SnapshotStates > 0 {
		d.saver.snapshot, d.saver.snapshotAt = snapshot, &stored.Cursor
	}
	var instances uint64
	for i := range was.Sizes {
		instances += was.Sizes[i].Instances
	}
	d.Job.Instances.Add(instances)
	if d.Resumed = d.statesSoFar() + stored.SnapshotStates; d.Resumed == 0 {
		d.Resumed = instances
	}
	d.saver.due, d.SavedIn = time.Now().Add(d.Every), d.Checkpoint
	return nil
}

func (d *Driver) save(states uint64, snapshot func(io.Writer) error) error {
	began := time.Now()
	at := d.cursor
	err := d.saver.store.Save(progress{Record: d.Record, Cursor: at, SnapshotStates: states}, snapshot)
	// However large the snapshot, most of the time goes to the search.
	const workPerSave = 4
	d.saver.due = time.Now().Add(max(d.Every, workPerSave*time.Since(began)))
	if err == nil {
		if d.SavedIn, d.saver.snapshotAt = d.saver.dir, nil; states > 0 {
			d.saver.snapshotAt = &at
		}
	}
	return err
}

// trySave lets the check go on when the disk is full: the last checkpoint stands.
func (d *Driver) trySave(states uint64, snapshot func(io.Writer) error) {
	if err := d.save(states, snapshot); err != nil {
		d.Notes.Add("a checkpoint could not be saved, so the one before it stands: " + err.Error())
	}
}

func (d *Driver) due() bool { return d.Checkpoint != "" && !time.Now().Before(d.saver.due) }

func (d *Driver) saveIfDue() {
	if d.due() {
		d.trySave(0, nil)
	}
}

// rescue opens a folder for a check that ran out of memory without one.
func (d *Driver) rescue() bool {
	if d.saver.store == nil && d.Rescue != "" {
		const keyDigits = 12
		if err := d.open(filepath.Join(d.Rescue, d.Record.Job.Key[:keyDigits])); err != nil {
			d.Notes.Add(err.Error())
		}
	}
	return d.saver.store != nil
}

func (d *Driver) saveAtExit() {
	if d.saver.outOfMemory {
		d.rescue()
	}
	// A snapshot of the instance at the cursor is further on than a save without one would be.
	if at := d.saver.snapshotAt; d.saver.store != nil && (at == nil || *at != d.cursor) {
		d.trySave(0, nil)
	}
	if partial := d.saver.partial; partial != nil {
		size := d.Record.Size(partial.N)
		size.Add(partial.Tally)
		size.Depth = partial.Depth
	}
}

// snapshots implements job.Snapshots for the instance at the cursor.
type snapshots struct {
	*Driver
	cancelled func() bool
}

func (d *Driver) snapshots(ctx context.Context) job.Snapshots {
	// Without a checkpoint, only the memory limit calls for a save, and a limit on states could be taken for it.
	if d.Checkpoint == "" && (d.Rescue == "" || d.MaxStates > 0) {
		return nil
	}
	return snapshots{d, func() bool { return ctx.Err() != nil }}
}

func (s snapshots) Resume() io.Reader {
	if at := s.saver.snapshotAt; at == nil || *at != s.cursor {
		return nil
	}
	loaded := s.saver.snapshot
	s.saver.snapshot = nil
	return loaded
}

func (s snapshots) Due() bool { return s.due() }

func (s snapshots) Save(states uint64, write func(io.Writer) error) error {
	if s.saver.store != nil || !s.cancelled() && s.rescue() {
		s.trySave(max(states, 1), write)
	}
	return nil
}
