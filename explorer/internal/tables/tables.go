// Package tables is the semantics of kernel.System on small integers. A global state is a Vector of interned values,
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
	"github.com/recount-checker/recount/properties/judge"
)

// Vector is a global state: for each slot, the number of its value. Slot p holds the state of the node at position p;
// then come the environment, the shared value and the channels. Each slot numbers its own values, from 0.
type Vector []uint32

// None stands for no claim, and for no slot.
const None = -1

// Group is a set of actions that read and write only some slots, so that a search can cache its steps by those.
type Group struct {
	// Slots lists all that the group reads or writes. It includes the environment.
	Slots []int
	// Outputs lists those of the slots that are channels to which a step at most appends, so that it depends on one only
	// if it changes it. Empties lists the channels that every step empties, whatever they hold.
	Outputs, Empties []int
	// Inputs holds the channel, if any, whose next message every step takes or duplicates, and to which none posts.
	Inputs []int
	// Gate, if set, lists a few of the slots that are often enough to tell that the group has no step and does not keep
	// a run from ending. Open then says, from those slots alone, whether it might. A nil Open stands for "one of
	// them is not 0".
	Gate []int
	Open func(c *Cursor, from Vector) bool
	// Quiet says that the group has no step while any channel holds a message.
	Quiet bool
}

// Rules are one model's semantics on vectors. They are called concurrently, and may panic with the user's code.
type Rules interface {
	// Groups partitions the actions.
	Groups() []Group
	// Starts calls Cursor.Emit for each start, in an order that depends only on values, and yield after each. It stops
	// when yield returns false.
	Starts(c *Cursor, yield func() bool)
	// Expand calls Cursor.Emit for each step of a group, in an order that depends only on values. The slots outside
	// the group hold arbitrary numbers. It reports whether the group keeps the state from being an end.
	Expand(c *Cursor, group int, from Vector) (busy bool)
}

// Tables holds the interned values and memoised calls of one system. It is safe for concurrent use.
type Tables struct {
	job    *job.Job
	sys    *kernel.System
	nodes  int
	slots  []slot
	rules  Rules
	groups []Group
	claims claims
	bytes  atomic.Uint64
	sample sample
	stop   func(bytes uint64) bool
	// journal, if set, is held from a cursor's first new value until its Commit.
	journal *sync.Mutex

	mu         sync.Mutex
	cursors    []*Cursor
	conditions map[*judge.Condition]*Condition
}

// New returns empty tables. A synchronous program gets rules that memoise nothing.
func New(j *job.Job, sys *kernel.System) *Tables {
	return NewWith(j, sys, func(t *Tables) Rules {
		switch program := sys.Program().(type) {
		case *kernel.Async:
			return newAsyncRules(t, program)
		case *kernel.Machine:
			return &machineRules{t: t, program: program}
		case *kernel.Field:
			return newFieldRules(t, program)
		default:
			return plainRules{t}
		}
	})
}

// NewWith returns empty tables with the caller's rules.
func NewWith(j *job.Job, sys *kernel.System, rules func(*Tables) Rules) *Tables {
	network := sys.Instance().Network
	t := &Tables{job: j, sys: sys, nodes: network.Size(), conditions: map[*judge.Condition]*Condition{}}
	width := t.ChannelSlot(0)
	if sys.Program().Signature().Kind == kernel.KindAsync {
		width += len(network.Links())
	}
	t.slots = make([]slot, width)
	first := &Cursor{t: t}
	first.InternEnvironment(Environment{Health: make([]kernel.Health, t.nodes)})
	for link := range t.Links() {
		first.InternChannel(link, nil)
	}
	t.claims = newClaims(t)
	t.rules = rules(t)
	t.groups = t.rules.Groups()
	return t
}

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

// EnvironmentSlot returns the slot of the Environment. Its value 0 has every node running and no fault.
func (t *Tables) EnvironmentSlot() int { return t.nodes }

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

// Tally returns the coverage so far: the claims exercised, the bounds that pruned, and the steps taken. No cursor may
// be in use meanwhile.
func (t *Tables) Tally() job.Tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	var total job.Tally
	for _, c := range t.cursors {
		total.Add(c.tally)
	}
	return total
}

// Bytes estimates the memory that the tables hold, with the garbage collector's slack.
func (t *Tables) Bytes() uint64 { return 2 * t.bytes.Load() }

// Charge adds to Bytes what rules or a reduction keep on the heap.
func (t *Tables) Charge(bytes int) { t.bytes.Add(uint64(bytes)) }

// Task returns a step's unit of fairness, which is comparable, or nil if nothing forces the step.
func (t *Tables) Task(label *Label) any {
	if task, forced := t.sys.Task(*label.Action); forced {
		return task
	}
	return nil
}

// SameAction reports whether two steps from one state differ at most in their coins.
func SameAction(a, b *Label) bool { return a.Action.Equal(*b.Action) }

// Take takes a step through the kernel, on plain values. A nil state takes a start.
func (t *Tables) Take(from *kernel.State, label *Label) (kernel.Step, error) {
	return t.sys.Apply(from, *label.Action, kernel.Scripted(label.Coins))
}

// ErrInterrupted is what a cursor returns from an operation that Interrupt cut short.
var ErrInterrupted = &kernel.ModelError{Cause: "the step was interrupted"}

// Interrupt sets what cursors ask, every so often within one wide step, about the bytes that it holds so far.
func (t *Tables) Interrupt(stop func(bytes uint64) bool) { t.stop = stop }
