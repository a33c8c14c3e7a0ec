// Package tables interprets the rules of package lts on small integers. A global state is a Vector of interned values,
// and the user's code runs once for each local situation, not once for each global transition.
//
// Numbers are handed out in the order of discovery, which depends on the threads. Nothing that is reported may depend
// on them: order by value, with Tables.Compare.
package tables

import (
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// Vector is a global state: for each slot, the number of its value. Slot p holds the state of the node at position p;
// then come the control cell, the shared cell and the queues. Each slot numbers its own values, from 0.
type Vector []uint32

// None stands for no claim, and for no slot.
const None = lts.None

// Tables holds the interned values and memoised calls of one system. It is safe for concurrent use.
type Tables struct {
	job      *job.Job
	sys      *kernel.System
	nodes    int
	slots    []slot
	rules    *lts.System
	handlers map[*lts.Handler]*handler
	// moves holds the handlers' reactions, and at 0 none.
	moves  list[[]move]
	groups []Group
	claims claims
	bytes  atomic.Uint64
	sample sample
	stop   func(bytes uint64) bool
	// auditor may be nil.
	auditor Auditor
	// journal, if set, is held from an evaluator's first new value until its Commit.
	journal *sync.Mutex
	// shared, if set, holds calls that other tables of the system made.
	shared *Calls
	// compact, if set, takes the place of the shared cell's slot.
	compact *compactValues

	mu         sync.Mutex
	evaluators []*Evaluator
	conditions map[*judge.Condition]*Condition
}

// New returns empty tables.
func New(j *job.Job, sys *kernel.System) *Tables {
	t := &Tables{
		job: j, sys: sys, rules: sys.Rules(), nodes: sys.Rules().Processes,
		handlers: map[*lts.Handler]*handler{}, conditions: map[*judge.Condition]*Condition{},
	}
	t.slots = make([]slot, t.ChannelSlot(len(t.rules.Links)))
	first := &Evaluator{t: t}
	first.InternControl(t.rules.Control)
	for link := range t.Links() {
		first.InternChannel(link, nil)
	}
	t.moves.add(nil)
	t.claims = newClaims(t)
	t.group()
	return t
}

// Rules returns the rules that the tables follow.
func (t *Tables) Rules() *lts.System { return t.rules }

// System returns the reference semantics that the tables follow.
func (t *Tables) System() *kernel.System { return t.sys }

// Groups returns the groups of actions.
func (t *Tables) Groups() []Group { return t.groups }

// Width returns the length of a vector.
func (t *Tables) Width() int { return len(t.slots) }

// Nodes returns the number of nodes, whose slots come first.
func (t *Tables) Nodes() int { return t.nodes }

// Links returns the number of channel slots, which is 0 unless the program is asynchronous.
func (t *Tables) Links() int { return len(t.slots) - t.ChannelSlot(0) }

// ControlSlot returns the slot of the control cell. Its value 0 is the one before anything has happened.
func (t *Tables) ControlSlot() int { return t.nodes }

// SharedSlot returns the slot of a machine's shared value, which is nil for other programs.
func (t *Tables) SharedSlot() int { return t.nodes + 1 }

// ChannelSlot returns the slot of a link's channel. Its value 0 is the empty channel.
func (t *Tables) ChannelSlot(link int) int { return t.nodes + 2 + link }

// AllSlots lists every slot.
func (t *Tables) AllSlots() []int { return span(0, t.Width()) }

func span(from, to int) []int {
	numbers := make([]int, to-from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

// Coverage returns the coverage so far: the claims exercised, the bounds that pruned, and the steps taken. No evaluator may
// be in use meanwhile.
func (t *Tables) Coverage() job.Coverage {
	t.mu.Lock()
	defer t.mu.Unlock()
	var total job.Coverage
	for _, c := range t.evaluators {
		total.Add(c.tally)
	}
	return total
}

// ForgetCoverage empties the coverage, but for what the conditions read. No evaluator may be in use meanwhile.
func (t *Tables) ForgetCoverage() {
	uncover := func(moves []move) {
		for i := range moves {
			moves[i].covered.Store(false)
		}
	}
	for at := range t.moves.length.Load() {
		uncover(t.moves.at(at))
	}
	for _, c := range t.evaluators {
		c.tally = job.Coverage{Reads: c.tally.Reads}
		clear(c.exercised)
		clear(c.covered)
		clear(c.fleeting.covered[:])
		for _, moves := range c.fired {
			uncover(moves)
		}
	}
}

// Bytes estimates the memory that the tables hold, with the garbage collector's slack.
func (t *Tables) Bytes() uint64 { return 2 * t.bytes.Load() }

// Charge adds to Bytes what rules or a reduction keep on the heap.
func (t *Tables) Charge(bytes int) { t.bytes.Add(uint64(bytes)) }

// Task returns a step's unit of fairness, which is comparable, or nil if nothing forces the step.
func (t *Tables) Task(label *lts.Label) any {
	if label.Forced {
		return t.rules.Task(label)
	}
	return nil
}

// SameAction reports whether two steps from one state differ at most in their coins.
func SameAction(a, b *lts.Label) bool { return a.Action == b.Action }

// Take takes a step through the kernel, on plain values. A nil state takes a start.
func (t *Tables) Take(from *kernel.State, label *lts.Label) (kernel.Step, error) {
	return t.sys.Apply(from, *kernel.ActionOf(label), kernel.Scripted(label.Coins))
}

// ErrInterrupted is what an evaluator returns from an operation that Interrupt cut short.
var ErrInterrupted = &kernel.ModelError{Cause: "the step was interrupted"}

// Interrupt sets what evaluators ask, every so often within one wide step, about the bytes that it holds so far.
func (t *Tables) Interrupt(stop func(bytes uint64) bool) { t.stop = stop }
