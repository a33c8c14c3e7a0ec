package reduce

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/recount-checker/recount/explorer/internal/job"
)

// A snapshot begins with its mode, since the states of one mode mean nothing in another.

// resume returns the mode of the snapshot to go on from, and otherwise the first mode.
func (r *runner) resume(first mode) (mode, error) {
	if r.Snapshots == nil {
		return first, nil
	}
	if r.saved = r.Snapshots.Resume(); r.saved == nil {
		return first, nil
	}
	var m mode
	if err := binary.Read(r.saved, binary.LittleEndian, &m); err != nil {
		return m, fmt.Errorf("the snapshot is cut short: %w", err)
	}
	if m.Symmetry && !first.Symmetry || m.PartialOrder && !first.PartialOrder || int(m.Stage) >= len(r.Stages) {
		return m, job.ErrChanged
	}
	return m, nil
}

// snapshots returns those of the next search. Only the first search resumes.
func (r *runner) snapshots(m mode, capped bool) job.Snapshots {
	if r.Snapshots == nil {
		return nil
	}
	s := &modeSnapshots{Snapshots: r.Snapshots, mode: m, saved: r.saved}
	if r.saved = nil; capped {
		s.most = r.Stages[m.Stage].States
	}
	return s
}

type modeSnapshots struct {
	job.Snapshots
	mode  mode
	saved io.Reader
	// most, if set, is where a stage is given up, which is no occasion to save it.
	most uint64
}

func (s *modeSnapshots) Resume() io.Reader { return s.saved }

func (s *modeSnapshots) Save(states uint64, write func(io.Writer) error) error {
	if s.most > 0 && states > s.most {
		return nil
	}
	return s.Snapshots.Save(states, func(w io.Writer) error {
		if err := binary.Write(w, binary.LittleEndian, s.mode); err != nil {
			return err
		}
		return write(w)
	})
}
