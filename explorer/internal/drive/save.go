package drive

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/recount-checker/recount/counterexamples/outfile"
	"github.com/recount-checker/recount/explorer/internal/drive/checkpoint"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/job/limit"
)

// progress is the JSON of a checkpoint.
type progress struct {
	Record *records.Record `json:"record"`
	Cursor cursor          `json:"cursor"`
	// SnapshotStates, if not zero, says that a snapshot of the next instance's search follows.
	SnapshotStates uint64 `json:"snapshot_states,omitempty"`
}

// saver is the state of a driver's checkpointing.
type saver struct {
	trust  bool
	notify func(note string)
	store  *checkpoint.Store
	// dir and name are the folder and the file that this check saves to.
	dir, name string
	due       time.Time
	// snapshot is the loaded one, until the search takes it.
	snapshot io.Reader
	// snapshotAt is where the cursor stood when the stored checkpoint's snapshot was made, if it has one.
	snapshotAt     *cursor
	snapshotStates uint64
	inherited      *inheritance
	// partial is what a stopped search had covered. It is reported but never saved, as resuming covers it again.
	partial     *records.Size
	outOfMemory bool
}

func (s *saver) close() {
	if s.store != nil {
		s.store.Close()
	}
}

func (s *saver) stoppedIn(n int, outcome *job.Outcome) {
	s.partial, s.outOfMemory = &records.Size{N: n, Coverage: outcome.Coverage}, outcome.OutOfMemory
	s.partial.Instances = 0
	if outcome.Depth >= 0 {
		s.partial.Depth = &outcome.Depth
	}
}

func (d *Driver) open(dir string) (err error) {
	if slices.Max(d.Job.Plan.Sizes) <= keptNodes { // The probe is then short, and worth the checkpoint that it allows.
		defer limit.Wait()()
	}
	if d.Record.Job.Behaviour == "" {
		if err = d.Record.Job.Fingerprint(d.Job.Plan); err != nil {
			return err
		}
	}
	d.saver.dir, d.saver.name = dir, checkpoint.First
	if d.saver.store, err = checkpoint.Open(dir); err != nil {
		return fmt.Errorf("cannot keep a checkpoint in %s: %w", dir, err)
	}
	return nil
}

func (d *Driver) save(states uint64, snapshot func(io.Writer) error) error {
	defer limit.Hold()()
	began := time.Now()
	at := d.cursor
	err := d.saver.store.Save(d.saver.name, progress{Record: d.Record, Cursor: at, SnapshotStates: states}, snapshot)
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

// rescue opens a new folder for a check that ran out of memory without one.
func (d *Driver) rescue() bool {
	if d.saver.store == nil && d.Rescue != "" {
		const keyDigits = 12
		dir, err := outfile.AddFolder(filepath.Join(d.Rescue, d.Record.Job.Key[:keyDigits]))
		if err == nil {
			err = d.open(dir)
		}
		if err != nil {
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
		size.Add(partial.Coverage)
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

func (s snapshots) Resume() io.Reader { return s.takeSnapshot() }

func (s snapshots) Due() bool { return s.due() }

func (s snapshots) Save(states uint64, write func(io.Writer) error) error {
	if s.saver.store != nil || !s.cancelled() && s.rescue() {
		s.trySave(max(states, 1), write)
	}
	return nil
}
