package cycles

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// labeller numbers the distinct labels for all workers. No result depends on the numbers.
type labeller struct {
	tables *tables.Tables
	mu     sync.Mutex
	labels []label
	kinds  map[label]uint16
	tasks  map[any]int32
	flips  bool
}

var errTooVaried = errors.New("the steps are too varied for a search for cycles: it can tell 32,768 channels, timers " +
	"and named moves apart")

// kind returns the number of a step's label. The next number is the same label with again set.
func (l *labeller) kind(step *tables.Label) (uint16, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	facts := label{task: noTask, sent: int32(len(step.Sent)), flips: len(step.Coins) > 0, idle: step.Idle}
	l.flips = l.flips || facts.flips
	if task := l.tables.Task(step); task != nil && !step.Idle {
		if _, known := l.tasks[task]; !known {
			l.tasks[task] = int32(len(l.tasks))
		}
		facts.task = l.tasks[task]
	}
	kind, known := l.kinds[facts]
	if known {
		return kind, nil
	}
	if len(l.labels) > math.MaxUint16 {
		return 0, errTooVaried
	}
	kind, again := uint16(len(l.labels)), facts
	again.again = true
	l.kinds[facts], l.labels = kind, append(l.labels, facts, again)
	return kind, nil
}

// expansion is what one state is, and how many of the worker's arcs leave it.
type expansion struct {
	arcs  int
	ended bool
	// breaks is the first claim that the state violates, and stepBreaks the first that the step numbered step does.
	breaks, stepBreaks, step int
	err                      error
}

// arc is a step whose target has no number yet.
type arc struct {
	// end is where its target ends in the worker's encoded vectors.
	end           int
	hash          uint32
	kind          uint16
	pruned, stays bool
}

// worker expands a range of states. It only reads what the builder shares.
type worker struct {
	*builder
	cursor *tables.Cursor
	vector tables.Vector
	kinds  map[*tables.Label]uint16

	expansions []expansion
	arcs       []arc
	encoded    []byte
	// verdicts holds the truth of each watched condition in each state.
	verdicts []bool
}

func (w *worker) reset() {
	w.expansions, w.arcs, w.encoded, w.verdicts = w.expansions[:0], w.arcs[:0], w.encoded[:0], w.verdicts[:0]
}

// expand goes through the states from lo to hi, unless the context ends first.
func (w *worker) expand(ctx context.Context, lo, hi uint32) {
	w.reset()
	for state := lo; state < hi && (state%16 != 0 || ctx.Err() == nil); state++ {
		e := expansion{breaks: tables.None, stepBreaks: tables.None}
		arcs, encoded, verdicts := len(w.arcs), len(w.encoded), len(w.verdicts)
		if e.err = w.examine(&e, w.numbers.decode(state, w.vector)); e.err != nil {
			w.arcs, w.encoded, w.verdicts = w.arcs[:arcs], w.encoded[:encoded], w.verdicts[:verdicts]
			w.verdicts = append(w.verdicts, make([]bool, len(w.watched))...)
			e.ended, e.stepBreaks = false, tables.None
		}
		e.arcs = len(w.arcs) - arcs
		w.expansions = append(w.expansions, e)
	}
}

func (w *worker) examine(e *expansion, from tables.Vector) (err error) {
	if e.breaks, err = w.cursor.Judge(from); err != nil {
		return err
	}
	var steps []tables.Step
	if steps, e.ended, err = w.cursor.Successors(from); err != nil {
		return err
	}
	if err = w.watch(from, e.ended); err != nil {
		return err
	}
	for i, step := range steps {
		a := arc{pruned: step.Pruned, stays: !step.Pruned && slices.Equal(step.To, from)}
		if a.kind, err = w.kind(step.Label); err != nil {
			return err
		}
		if i > 0 && len(step.Coins) > 0 && tables.SameAction(step.Label, steps[i-1].Label) {
			a.kind++
		}
		w.addArc(a, step.To)
		if tables.Earlier(e.stepBreaks, step.Breaks) != e.stepBreaks {
			e.stepBreaks, e.step = step.Breaks, i
		}
	}
	if !e.ended {
		return nil
	}
	atEnd, err := w.cursor.JudgeEnd(from)
	e.breaks = tables.Earlier(e.breaks, atEnd)
	return err
}

func (w *worker) addArc(a arc, to tables.Vector) {
	if !a.pruned && !a.stays {
		from := len(w.encoded)
		w.encoded = encode(w.encoded, to)
		a.hash = hashOf(w.encoded[from:])
	}
	a.end = len(w.encoded)
	w.arcs = append(w.arcs, a)
}

func (w *worker) watch(v tables.Vector, ended bool) error {
	for _, watched := range w.watched {
		if watched.atEnds && !ended {
			w.verdicts = append(w.verdicts, false)
		} else if err := kernel.Guard(func() {
			holds, _ := w.cursor.Holds(watched.condition, v)
			w.verdicts = append(w.verdicts, holds)
		}); err != nil {
			return blame(watched.claim, err)
		}
	}
	return nil
}

func blame(claim string, err error) error {
	return &kernel.ModelError{Cause: fmt.Sprintf("property %s: %v", claim, err)}
}

func (w *worker) kind(step *tables.Label) (kind uint16, err error) {
	// Rules that memoise nothing make a new label for every step.
	const mostKept = 1 << 12
	kind, known := w.kinds[step]
	if !known {
		if len(w.kinds) >= mostKept {
			clear(w.kinds)
		}
		if kind, err = w.labeller.kind(step); err == nil {
			w.kinds[step] = kind
		}
	}
	return kind, err
}
