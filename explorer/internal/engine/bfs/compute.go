package bfs

import (
	"cmp"
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// operation is a question that the tables answer about one state, when no cache can.
type operation int

const (
	opJudge operation = iota
	opJudgeEnd
	opReduce
	opViews
	opAppend
	opGate
	opSteps
	operations
)

// of makes opGate or opSteps refer to a group, opViews to a node, opAppend to an edit, or opJudge to a Watch, from 1.
func (op operation) of(group int) operation { return op + operation(group)*operations }

// candidate is a state that violates a claim, has a step that does, or in which the user's code fails.
type candidate struct {
	rank  rank
	claim int
	err   error
	state tables.Vector
	// depth is the state's level, and inStep says that the violation is in a step from it.
	depth  int
	inStep bool
}

// rank orders what one level can show. An error in a step lies a step further than a violation.
type rank int

const (
	failedJudging rank = iota
	violated
	failedStepping
)

// worse returns the candidate to report, of two that may be nil.
func worse(t *tables.Tables, a, b *candidate) *candidate {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.claim, b.claim))
	if order < 0 || order == 0 && t.Compare(a.state, b.state) <= 0 {
		return a
	}
	return b
}

func (w *worker) candidate(state []uint64, s candidate) {
	if w.e.retracing || errors.Is(s.err, tables.ErrInterrupted) {
		return
	}
	if w.standIn != nil {
		state = w.standIn
	}
	s.state, s.depth = make(tables.Vector, len(w.vector)), w.e.depth
	w.unpack(state, w.e.everySlot, s.state)
	if s.inStep {
		w.later = worse(w.e.tables, w.later, &s)
		return
	}
	w.now = worse(w.e.tables, w.now, &s)
	raise(&w.e.lastLevel, w.e.enough == nil)
}

// compute is answer, but a result that is not worth remembering is not reusable either. Which those are depends on timing.
func (w *worker) compute(op operation, state []uint64) (summary uint64, reusable bool) {
	summary, reusable = w.answer(op, state)
	return summary, reusable && !w.evaluator.Fleeting
}

// answer answers an operation. For steps it leaves their deltas in w.deltas. An answer is not reusable if it makes the
// state a candidate, since every such state must be compared.
func (w *worker) answer(op operation, state []uint64) (summary uint64, reusable bool) {
	w.reduction.answers, w.evaluator.Digest, w.evaluator.Fleeting, w.cutShort = w.reduction.answers[:0], 0, false, false
	switch group := int(op / operations); op % operations {
	case opJudge:
		if group > 0 {
			summary = w.watch(state, &w.e.watches[group-1])
		} else {
			reusable = w.judge(state, w.evaluator.Judge)
		}
	case opJudgeEnd:
		reusable = w.judge(state, w.evaluator.JudgeEnd)
	case opViews:
		reusable = w.findViews(state, group)
	case opAppend:
		w.findAppended(state, group)
	case opGate:
		summary, reusable = w.gate(state, &w.e.tables.Groups()[group])
	case opSteps:
		slots := w.e.tables.Groups()[group].Slots
		w.unpack(state, slots, w.vector)
		steps, busy, err := w.evaluator.Expand(group, w.vector)
		w.steps, reusable = steps, w.inspect(state, steps, err)
		if w.reducer.Stale != nil && err == nil && !w.e.Idle {
			w.reducer.Stale.Record(w.vector, steps)
		}
		summary = w.pack(group, slots, steps, busy || err != nil)
	default:
		switch {
		case group >= subjectFirst && w.reducer.Symmetry != nil:
			w.findRepresentative(group-subjectFirst, state)
		case group > 0:
			summary = w.revise(group, state)
		default:
			summary, reusable = w.reduce(state)
		}
	}
	if w.evaluator.Effect() != tables.Read {
		w.note(op, state, summary, reusable)
	}
	return summary, reusable && !w.cutShort
}

func (w *worker) judge(state []uint64, judge func(tables.Vector) (int, error)) (clean bool) {
	w.unpack(state, w.e.everySlot[:w.e.tables.ChannelSlot(0)], w.vector)
	claim, err := judge(w.vector)
	if err != nil {
		w.candidate(state, candidate{rank: failedJudging, err: err})
	} else if claim != tables.None {
		w.candidate(state, candidate{rank: violated, claim: claim})
	}
	return err == nil && claim == tables.None
}

// gate lets a state pass on an error, which the group's steps then meet again.
func (w *worker) gate(state []uint64, group *tables.Group) (passes uint64, reusable bool) {
	w.unpack(state, group.Gate, w.vector)
	open := true
	err := kernel.Guard(func() { open = group.Open(w.evaluator, w.vector) })
	if err != nil {
		w.candidate(state, candidate{rank: failedStepping, err: err})
	}
	if open {
		passes = 1
	}
	return passes, err == nil
}

// inspect looks for trouble in a state's steps.
func (w *worker) inspect(state []uint64, steps []tables.Step, err error) (clean bool) {
	w.cutShort = w.cutShort || errors.Is(err, tables.ErrInterrupted)
	claim := tables.None
	for i := range steps {
		claim = tables.Earlier(claim, steps[i].Breaks)
	}
	if err != nil {
		w.candidate(state, candidate{rank: failedStepping, err: err})
	} else if claim != tables.None {
		w.candidate(state, candidate{rank: violated, claim: claim, inStep: true})
	}
	return err == nil && claim == tables.None
}

// pack turns the steps from w.vector, of one group or of None, into deltas, and returns their summary.
func (w *worker) pack(group int, slots []int, taken []tables.Step, busy bool) (summary uint64) {
	if busy {
		summary = summaryBusy
	} else if slices.ContainsFunc(taken, func(step tables.Step) bool { return step.Idle }) {
		summary = summaryIdle
	}
	w.deltas.clear()
	digesting := w.replaying || w.evaluator.Effect() != tables.Read
	for i := range taken {
		if w.cutShort = w.cutShort || i%pollEvery == pollEvery-1 && w.e.abandons(uint64(16*cap(w.deltas.words))); w.cutShort {
			return summaryBusy
		}
		if raise(&w.e.flips, len(taken[i].Coins) > 0); taken[i].Pruned {
			continue
		}
		summary += 1 << 32
		to := taken[i].To
		for j := 0; j < len(slots) && digesting; j++ {
			w.evaluator.Digest = tables.Absorb(w.evaluator.Digest, uint64(to[slots[j]]))
		}
		words, fits := w.appendDelta(w.deltas.words, w.width, slots, w.vector, to)
		// The level starts again with wider states and empty caches.
		if !fits {
			w.e.stop(tooNarrow)
		}
		before, delta := words[:len(words)-w.width], words[len(words)-w.width:]
		stays := slices.Max(delta) == 0
		raise(&w.e.selfLoops, fits && stays && !taken[i].Idle)
		if fits && !stays && !slices.Equal(before[max(0, len(before)-w.width):], delta) {
			w.deltas.words, w.deltas.footprints = words, append(w.deltas.footprints, w.footprint(group, to))
		}
	}
	return summary
}
