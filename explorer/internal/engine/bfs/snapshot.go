package bfs

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/explorer/internal/store/visited"
)

// snapshotVersion covers the format, the journal's operations and the layout of the visited set.
const snapshotVersion uint32 = 1

var errDamaged = errors.New("the snapshot is damaged")

// header follows the version. After it come the journal's pages, the visited set and the frontiers. The names of its
// fields are stored.
type header struct {
	Depth                int
	Transitions, Pending uint64
	Expanded             bool
	Tally                job.Coverage
	Owners               []int
	Slots, Groups        int
	Ample, Canonical     bool
	// The digests of the starts, of the journal's results and of the interned values.
	Starts, Results uint64
	Values          [sha256.Size]byte
	// InterningPages come first.
	InterningPages, OtherPages int
	Chunks                     [3]int
	// Memo is 0 unless the search has an analysis.
	Memo     uint64
	Learning learning
}

func (e *Engine) frontiers() [3]*frontier { return [...]*frontier{&e.current, &e.next, &e.waiting} }

// save must be called between levels, or after the workers have halted.
func (e *Engine) save() {
	if e.superseded || e.journal.broken.Load() {
		return
	}
	if !e.expanded {
		e.pool.recycle(&e.waiting)
	}
	e.journal.err = cmp.Or(e.journal.err, e.request.Snapshots.Save(e.visited.Len(), func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		if err := e.write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	}))
}

// saveUnfinished saves a level that a limit has stopped. It need not be expanded again only if its successors were all kept.
func (e *Engine) saveUnfinished() {
	expanded := e.expanded
	e.expanded = expanded && e.waiting.count > 0
	e.save()
	e.expanded = expanded
}

// saveAtLimit takes the last snapshot of a search that drops messages, if it has too many states. What it learns and
// starts again after that, a search with no limit would not, and so a resumed one must not have.
func (e *Engine) saveAtLimit() {
	if e.request.Snapshots != nil && e.workers[0].reducer.Stale != nil && e.tooManyStates() && e.depth >= 0 && e.now == nil && e.later == nil {
		e.saveUnfinished()
		e.request.Snapshots = nil
	}
}

func (e *Engine) write(w io.Writer) (err error) {
	reducer := e.workers[0].reducer
	h := header{
		Depth: e.depth, Transitions: e.transitions, Pending: e.pending, Expanded: e.expanded, Tally: e.tables.Coverage(),
		Owners: e.layout.owners, Slots: e.tables.Width(), Groups: len(e.tables.Groups()),
		Ample: reducer.Ample != nil, Canonical: reducer.Symmetry != nil,
		Learning: e.learning, Memo: e.memo,
		Starts: e.journal.starts, Results: e.journal.interning.Digest, InterningPages: len(e.journal.interning.Pages),
	}
	h.Tally.Add(e.restored)
	pages := slices.Clone(e.journal.interning.Pages)
	for _, worker := range e.workers {
		pages, h.Results = append(pages, worker.notes.Pages...), h.Results+worker.notes.Digest
	}
	h.OtherPages = len(pages) - h.InterningPages
	for i, p := range e.frontiers() {
		h.Chunks[i] = len(p.chunks)
	}
	if h.Values, err = e.tables.Digest(); err != nil {
		return err
	}
	encoder := gob.NewEncoder(w)
	err = cmp.Or(binary.Write(w, binary.LittleEndian, snapshotVersion), encoder.Encode(h))
	for _, page := range pages {
		err = cmp.Or(err, encoder.Encode(page))
	}
	if err = cmp.Or(err, e.visited.Save(w)); err != nil {
		return err
	}
	for _, p := range e.frontiers() {
		for _, c := range p.chunks {
			if err := cmp.Or(encoder.Encode(c.width), encoder.Encode(c.words)); err != nil {
				return err
			}
		}
	}
	return nil
}

// begin lists the starts, or resumes from a snapshot.
func (e *Engine) begin() error {
	var saved io.Reader
	if e.request.Snapshots != nil {
		saved = e.request.Snapshots.Resume()
	}
	if saved == nil {
		return e.listStarts()
	}
	// The gob decoder reads no further than it needs from a buffered reader.
	switch err := e.read(bufio.NewReader(saved)); {
	case errors.Is(err, errHalted):
	case errors.Is(err, visited.ErrFull):
		e.stop(outOfMemory)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errDamaged
	default:
		return err
	}
	// Nothing was restored, and so nothing will be saved over the snapshot.
	e.progress = progress{depth: -1, expanded: true}
	return nil
}

func (e *Engine) read(r *bufio.Reader) error {
	var version uint32
	if err := binary.Read(r, binary.LittleEndian, &version); err != nil {
		return err
	}
	if version != snapshotVersion {
		return fmt.Errorf("the snapshot has version %d, and this program reads version %d", version, snapshotVersion)
	}
	var h header
	decoder := gob.NewDecoder(r)
	if err := decoder.Decode(&h); err != nil {
		return err
	}
	if err := e.restoreTables(&h, decoder); err != nil {
		return err
	}
	loaded, err := visited.Load(r, len(h.Owners), &e.budget)
	if err != nil {
		return err
	}
	e.visited = loaded
	for i, p := range e.frontiers() {
		for range h.Chunks[i] {
			var c chunk
			if err := cmp.Or(decoder.Decode(&c.width), decoder.Decode(&c.words)); err != nil {
				return err
			}
			if c.width < 1 || c.width > e.width || len(c.words)%c.width != 0 {
				return errDamaged
			}
			for state := range slices.Chunk(c.words, c.width) {
				if e.request.TrustStored && !e.workers[0].knows(state) {
					return job.ErrChanged
				}
			}
			e.pool.push(p, c.words, make([]uint8, len(c.words)), c.width)
		}
	}
	e.progress = progress{h.Depth, h.Transitions, h.Pending, h.Expanded, h.Tally, h.Memo}
	e.learning = h.Learning
	e.request.States.Add(loaded.Len())
	return nil
}

func (e *Engine) restoreTables(h *header, decoder *gob.Decoder) error {
	w := e.workers[0]
	if h.Slots != e.tables.Width() || h.Groups != len(e.tables.Groups()) ||
		h.Ample != (w.reducer.Ample != nil) || h.Canonical != (w.reducer.Symmetry != nil) {
		return job.ErrChanged
	}
	for _, slot := range h.Owners {
		if slot < 0 || slot >= h.Slots {
			return errDamaged
		}
		e.layout.sizes[slot]++
	}
	e.layout.owners = h.Owners
	e.widen()
	w.prepare()
	if err := w.starts(func(tables.Vector) bool { return !e.Interrupted() }); e.halted() {
		return errHalted
	} else if err != nil || e.journal.starts != h.Starts && !e.request.TrustStored {
		return job.ErrChanged
	}
	results, err := e.replayJournal(h, decoder)
	if err != nil {
		return err
	}
	if values, err := e.tables.Digest(); err != nil || (values != h.Values || results != h.Results) && !e.request.TrustStored {
		return job.ErrChanged
	}
	return nil
}

// replayJournal keeps the pages for the next snapshot.
func (e *Engine) replayJournal(h *header, decoder *gob.Decoder) (results uint64, err error) {
	w := e.workers[0]
	for i := range h.InterningPages + h.OtherPages {
		var page []byte
		if err := decoder.Decode(&page); err != nil {
			return 0, err
		}
		if e.Interrupted() {
			return 0, errHalted
		}
		digest, err := w.replay(page)
		if err != nil {
			return 0, err
		}
		n := &w.notes
		if i < h.InterningPages {
			n = &e.journal.interning
		}
		n.Pages, n.Digest, results = append(n.Pages, page), n.Digest+digest, results+digest
		e.budget.held.Add(int64(len(page)))
	}
	return results, nil
}
