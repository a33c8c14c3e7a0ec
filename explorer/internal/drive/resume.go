package drive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/explorer/internal/drive/checkpoint"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
)

// stored is one loaded checkpoint of the job.
type stored struct {
	progress
	name     string
	snapshot io.Reader
}

// held is what Driver.Resumed reports: states, or for a sweep instances.
func (s *stored) held() (held, instances uint64) {
	held = s.SnapshotStates
	for i := range s.Record.Sizes {
		held, instances = held+s.Record.Sizes[i].States, instances+s.Record.Sizes[i].Instances
	}
	return cmp.Or(held, instances), instances
}

// isAhead reports whether s got further than other, which may be nil.
func (s *stored) isAhead(other *stored) bool {
	if other == nil || s.Record.Finished || other.Record.Finished {
		return other == nil || !other.Record.Finished
	}
	mine, _ := s.held()
	theirs, _ := other.held()
	return cmp.Or(cmp.Compare(s.Cursor.Done, other.Cursor.Done), cmp.Compare(mine, theirs)) > 0
}

// OnStored says whether to take another build's work on trust, and whom to tell at once what becomes of it.
func (d *Driver) OnStored(trust bool, notify func(note string)) {
	d.saver.trust, d.saver.notify = trust, notify
}

// trusted reports whether the check goes on from work that was taken on trust.
func (d *Driver) trusted() bool { return len(d.Record.Job.Caveats) > 0 }

// resume opens the checkpoint folder, and takes from it what can be believed. It never saves over the work of another
// build, nor over work that rests on trust unless this check does too.
func (d *Driver) resume() error {
	if d.Checkpoint == "" {
		return nil
	}
	if err := d.open(d.Checkpoint); err != nil {
		return err
	}
	own, foreign, err := d.load()
	if err != nil {
		d.saver.close()
		return fmt.Errorf("cannot resume the checkpoint in %s, which is left as it is: %w", d.Checkpoint, err)
	}
	id := &d.Record.Job
	switch {
	case foreign != nil && d.saver.trust && id.SameJob(&foreign.Record.Job) && foreign.isAhead(own):
		id.Trust(foreign.Record)
		d.saver.name = checkpoint.Name(id.Build.Executable + " on trust")
		d.adopt(foreign)
		return nil
	case own != nil:
		d.saver.name = own.name
		d.adopt(own)
	case foreign != nil:
		d.saver.name = checkpoint.Name(id.Build.Executable)
	}
	if foreign != nil && (own == nil || foreign.isAhead(own)) {
		d.inherit(foreign)
	}
	if own == nil {
		if err = d.save(0, nil); err != nil {
			d.saver.close()
			return fmt.Errorf("cannot keep a checkpoint in %s: %w", d.Checkpoint, err)
		}
	}
	return nil
}

// load returns the checkpoint that is all this build's work, and the furthest of the others. Either may be nil.
func (d *Driver) load() (own, foreign *stored, err error) {
	names, err := d.saver.store.Files()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		s := &stored{name: name}
		if s.snapshot, err = d.saver.store.Load(name, &s.progress); err == nil {
			err = d.vet(s)
		}
		switch {
		case err != nil && name != checkpoint.First:
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		case err != nil:
			return nil, nil, err
		case s.Record.Job.Build == d.Record.Job.Build && len(s.Record.Job.Caveats) == 0:
			own = s
		case foreign == nil || d.prefers(s, foreign):
			foreign = s
		}
	}
	return own, foreign, nil
}

// prefers ranks the checkpoints that are not all this build's work: those of this very job first, then the further, and
// then this build's continuation on trust.
func (d *Driver) prefers(s, other *stored) bool {
	id := &d.Record.Job
	if same := id.SameJob(&s.Record.Job); same != id.SameJob(&other.Record.Job) {
		return same
	}
	return s.isAhead(other) || s.Record.Job.Build == id.Build && !other.isAhead(s)
}

func (d *Driver) vet(s *stored) error {
	id, was := &d.Record.Job, s.Record
	if was == nil || s.Cursor.Done < 0 {
		return errors.New("it is damaged")
	}
	match := id.Resembles
	if was.Job.Build == id.Build {
		match = id.Match
	}
	if err := match(&was.Job); err != nil {
		return err
	}
	if was.Shard != d.Record.Shard || was.Shards != d.Record.Shards {
		return fmt.Errorf("it belongs to another job: shard %d/%d", was.Shard, was.Shards)
	}
	return nil
}

// adopt goes on from where a checkpoint stands.
func (d *Driver) adopt(s *stored) {
	was := s.Record
	was.Job, was.Stopped = d.Record.Job, ""
	*d.Record, d.cursor = *was, s.Cursor
	if s.SnapshotStates > 0 {
		d.saver.snapshot, d.saver.snapshotAt, d.saver.snapshotStates = s.snapshot, &s.Cursor, s.SnapshotStates
	}
	var instances uint64
	d.Resumed, instances = s.held()
	d.Job.Instances.Add(instances)
	d.saver.due, d.SavedIn = time.Now().Add(d.Every), d.Checkpoint
}

// inheritance is another build's search in progress. It is the only stored work whose steps can be run again.
type inheritance struct {
	*stored
	// taken says that the search has begun to read it.
	taken bool
}

// inherit reports a checkpoint that is not adopted, and keeps its snapshot for when the cursor gets there.
func (d *Driver) inherit(s *stored) {
	held, instances := s.held()
	state, fate := "stopped after", "its work is redone"
	if s.Record.Finished {
		state = "finished after"
	}
	if s.SnapshotStates > 0 && d.Record.Job.CanRepeat(&s.Record.Job) {
		d.saver.inherited = &inheritance{stored: s}
		if fate = "its search continues if every stored step runs the same"; instances > 0 {
			fate = "its finished instances are redone, and " + fate
		}
	}
	note := fmt.Sprintf("%s holds work of another build, which %s %s states or instances (%s); it is left intact, and %s",
		filepath.Join(d.Checkpoint, s.name), state, humanize.Comma(int64(held)), describeStored(s.Record), fate)
	if !d.Record.Job.SameJob(&s.Record.Job) {
		note += ", since its scope or properties differ"
	} else if !d.saver.trust {
		note += "; --trust-stored would take all of it as it is"
	}
	d.notify(note)
}

func describeStored(r *records.Record) string {
	if r.Least != nil && r.Least.Trace != nil && r.Least.Trace.Violation != nil {
		return r.Job.Scope + "; it refuted " + r.Least.Trace.Violation.Property
	}
	return r.Job.Scope
}

func (d *Driver) notify(note string) {
	if d.Notes.Add(note); d.saver.notify != nil {
		d.saver.notify(note)
	}
}

// takeSnapshot returns the stored search of the instance at the cursor, once.
func (d *Driver) takeSnapshot() io.Reader {
	s := &d.saver
	if at := s.snapshotAt; at != nil && *at == d.cursor {
		loaded := s.snapshot
		s.snapshot = nil
		return loaded
	}
	if i := s.inherited; i != nil && !i.taken && i.Cursor == d.cursor {
		i.taken = true
		d.Resumed += i.SnapshotStates
		return i.snapshot
	}
	return nil
}

// disown reports whether an error may come of continuing another build's search. If so it drops that search, so that
// the instance can start afresh.
func (d *Driver) disown(err error) bool {
	s := &d.saver
	switch i := s.inherited; {
	case i != nil && i.taken && i.Cursor == d.cursor:
		d.Resumed -= i.SnapshotStates
	case d.trusted() && s.snapshotAt != nil && *s.snapshotAt == d.cursor:
		d.Resumed -= min(d.Resumed, s.snapshotStates)
	default:
		return false
	}
	s.inherited, s.snapshot, s.snapshotAt = nil, nil, nil
	d.notify(fmt.Sprintf("the stored search does not run the same in this build, so it is redone: %v", err))
	return true
}
