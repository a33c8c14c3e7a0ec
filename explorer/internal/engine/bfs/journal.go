package bfs

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/properties/judge"
)

// journal lets a snapshot rebuild the tables, although no value is ever decoded. It lists the operations that called
// the user's code or interned a value. Repeating the latter in order gives every value its number again, and repeating
// them all shows whether any memoised call now has another result.
type journal struct {
	// interning is guarded by the tables' own journal lock. Each worker keeps the other operations.
	interning notes
	// starts is a digest of the starts.
	starts uint64
	// err is the first failure to save.
	err error
	// broken says that an operation was cut short after it had interned values, which no replay would number alike.
	broken atomic.Bool
}

// notes is a list of operations, with the sum of the digests of their results.
type notes struct {
	Pages  [][]byte
	Digest uint64
}

const pageBytes = 32 << 10

// note ends an operation that changed the tables.
func (w *worker) note(op operation, state []uint64, summary uint64, reusable bool) {
	defer w.evaluator.Commit()
	raise(&w.e.journal.broken, w.cutShort && w.evaluator.Effect() == tables.Interned)
	if w.e.request.Snapshots == nil || w.replaying || w.cutShort {
		return
	}
	if w.reducer.Stale != nil { // Its result may depend on what had been learned by then.
		w.evaluator.Order()
	}
	n := &w.notes
	if w.evaluator.Effect() == tables.Interned {
		n = &w.e.journal.interning
	}
	if len(n.Pages) == 0 || len(n.Pages[len(n.Pages)-1]) >= pageBytes {
		const slack = 256
		n.Pages = append(n.Pages, make([]byte, 0, min(len(n.Pages), 1)*pageBytes+slack))
		w.e.budget.held.Add(pageBytes)
	}
	page := binary.AppendUvarint(n.Pages[len(n.Pages)-1], uint64(op))
	page = binary.AppendUvarint(page, uint64(len(state)))
	for _, word := range state {
		page = binary.AppendUvarint(page, word)
	}
	if op == opReduce {
		page = append(binary.AppendUvarint(page, uint64(len(w.reduction.answers))), w.reduction.answers...)
	}
	n.Pages[len(n.Pages)-1] = page
	n.Digest += w.digest(op, state, summary, reusable)
}

// digest identifies the latest operation and its result, whatever the width of the states.
func (w *worker) digest(op operation, state []uint64, summary uint64, reusable bool) uint64 {
	// Only a claim about ends can tell idle steps from others, so only then must stored work have told them apart.
	if summary&summaryIdle != 0 && !slices.ContainsFunc(w.e.request.Plan.Claims, func(c judge.Claim) bool { return c.Kind == judge.End }) {
		summary ^= summaryIdle | summaryBusy
	}
	digest := tables.Absorb(tables.Absorb(uint64(op), state[0]), summary)
	if reusable {
		digest++
	}
	return tables.Absorb(digest, w.evaluator.Digest)
}

// replay repeats the operations on a page, and returns the sum of their digests.
func (w *worker) replay(page []byte) (digest uint64, err error) {
	w.replaying = true
	defer func() { w.replaying, w.reduction.script, w.now, w.later = false, nil, nil, nil }()
	state, intact := make([]uint64, w.width), true
	next := func() uint64 {
		number, size := binary.Uvarint(page)
		page, intact = page[max(size, 0):], intact && size > 0
		return number
	}
	for len(page) > 0 {
		op, width := next(), next()
		clear(state)
		for i := range min(width, uint64(w.width)) {
			state[i] = next()
		}
		var answers uint64
		if op == uint64(opReduce) {
			answers = next()
		}
		if !intact || width > uint64(w.width) || answers > uint64(len(page)) {
			return 0, errDamaged
		}
		w.reduction.script, page = page[:answers], page[answers:]
		if !w.exists(operation(op)) || !w.knows(state) {
			return 0, job.ErrChanged
		}
		summary, reusable := w.answer(operation(op), state)
		if w.cutShort {
			return 0, errHalted
		}
		digest += w.digest(operation(op), state, summary, reusable)
	}
	return digest, nil
}

// knows reports whether all the values of a state have been interned.
func (w *worker) knows(state []uint64) bool {
	w.unpack(state, w.e.everySlot, w.vector)
	for slot, number := range w.vector {
		if int(number) >= w.e.tables.Count(slot) {
			return false
		}
	}
	return true
}

func (w *worker) exists(op operation) bool {
	subjects := len(w.e.tables.Groups())
	switch op % operations {
	case opJudge:
		subjects = 1 + len(w.e.watches)
	case opReduce:
		if subject := int(op / operations); subject < subjectFirst {
			return op >= 0 && (subject == 0 || w.reducer.Stale != nil)
		} else if w.reducer.Symmetry == nil || w.unpacked() {
			subjects = len(w.dropping.caches)
		}
		subjects += subjectFirst
	case opViews:
		subjects = w.e.tables.Nodes()
	case opAppend:
		slot := int(op/operations) % len(w.vector)
		return op >= 0 && slot >= w.e.tables.ChannelSlot(0) && int(op/operations)/len(w.vector) < w.e.tables.Count(slot)
	default:
	}
	return op >= 0 && int(op/operations) < subjects
}
