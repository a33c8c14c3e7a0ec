package tables

import (
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
)

// Label says what a step does. It is shared and immutable, and outlives the step. The acting node and the task are
// those of the action.
type Label struct {
	Action *kernel.Action
	Coins  []int
	Sent   []kernel.Sent
	Woke   kernel.Value
	// Idle says that the action is, as in kernel.System.Idle.
	Idle    bool
	covered atomic.Bool
}

// Step is one step of kernel.System.Successors.
type Step struct {
	*Label
	// To is where it leads. It means nothing if the step is pruned.
	To Vector
	// Pruned says that the step goes beyond a bound. It is not a transition, but its source is not an end.
	Pruned bool
	// Breaks is the first claim of kind Step that it violates, or None.
	Breaks int
}

// Cursor is one goroutine's access to the tables. The methods that return no error may panic with the user's code: run
// them under kernel.Guard.
type Cursor struct {
	t     *Tables
	tally job.Tally
	// from is the source of the steps, or nil for starts. The vectors of the steps are cut from arena.
	from  Vector
	steps []Step
	arena []uint32
	key   []byte
	views []uint32
	// verdicts memoises the conditions, and exercised marks the claims that are in the tally.
	verdicts  map[string]verdict
	exercised []bool
	effect    Effect
	// pending holds the memoised calls that have yet to be repeated.
	pending []func()
	// Trail is a digest of the views and results met in judging, for the caller to read and reset.
	Trail uint64
	// Scratch is for the rules' own use.
	Scratch any
}

// Cursor returns a new cursor.
func (t *Tables) Cursor() *Cursor {
	c := &Cursor{t: t, exercised: make([]bool, len(t.job.Plan.Claims))}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cursors = append(t.cursors, c)
	return c
}

// Tables returns the tables that the cursor reads.
func (c *Cursor) Tables() *Tables { return c.t }

func (c *Cursor) begin(from Vector) { c.from, c.steps, c.arena = from, c.steps[:0], c.arena[:0] }

// Starts calls visit with each start, pruned ones included, until it returns false. The step's vector lasts until visit
// returns; visit must not ask this cursor for successors.
func (c *Cursor) Starts(visit func(Step) bool) error {
	return kernel.Guard(func() {
		c.begin(nil)
		c.t.rules.Starts(c, func() bool {
			defer c.begin(nil)
			return !slices.ContainsFunc(c.steps, func(step Step) bool { return !visit(step) })
		})
	})
}

// Successors returns every step from a state, group by group, and whether the state is an end. The steps last until
// the cursor is next asked for steps, and from must not be one of their vectors.
func (c *Cursor) Successors(from Vector) (steps []Step, ended bool, err error) {
	c.begin(from)
	ended = true
	err = kernel.Guard(func() {
		for group := range c.t.groups {
			if c.t.rules.Expand(c, group, from) {
				ended = false
			}
		}
	})
	return c.steps, ended, err
}

// Expand is Successors for one group. A state is an end if no group is busy.
func (c *Cursor) Expand(group int, from Vector) (steps []Step, busy bool, err error) {
	c.begin(from)
	err = kernel.Guard(func() { busy = c.t.rules.Expand(c, group, from) })
	return c.steps, busy, err
}

// Next returns a copy of the source, or for a start any vector, for the rules to change and Emit.
func (c *Cursor) Next() Vector {
	width, used := c.t.Width(), len(c.arena)
	if used+width > cap(c.arena) {
		c.arena, used = make([]uint32, 0, max(4*width, 2*cap(c.arena))), 0
	}
	c.arena = c.arena[:used+width]
	to := c.arena[used : used+width : used+width]
	copy(to, c.from)
	return to
}

// Emit adds a step, for the rules. It applies the bounds on nodes and the claims of kind Step, and records coverage.
func (c *Cursor) Emit(label *Label, to Vector) {
	t := c.t
	if bounds := t.sys.Bounds(); len(bounds) > 0 {
		first := len(bounds)
		for position, local := range to[:t.nodes] {
			if c.from == nil || local != c.from[position] {
				first = min(first, c.firstBroken(position, local))
			}
		}
		if first < len(bounds) {
			c.prune(label, bounds[first].Name)
			return
		}
	}
	if len(t.sys.Decisions()) > 0 && c.from != nil {
		c.revoke(label, to)
	}
	breaks := None
	if len(t.claims.steps) > 0 && c.from != nil {
		breaks = c.judgeStep(label, to)
	}
	if !label.covered.Load() {
		c.tally.Cover(t.job.Plan, *label.Action, label.Sent)
		label.covered.Store(true)
	}
	c.steps = append(c.steps, Step{Label: label, To: to, Breaks: breaks})
}

// revoke records in a step's environment the decisions that it goes back on.
func (c *Cursor) revoke(label *Label, to Vector) {
	t := c.t
	was := t.Environment(c.from[t.EnvironmentSlot()]).Revoked
	revoked := was
	for position, before := range c.from[:t.nodes] {
		if before != to[position] || label.Woke != nil && position == label.Action.Node {
			revoked = kernel.Revoke(t.sys.Decisions(), revoked, position, c.before(label, position), t.Value(position, to[position]))
		}
	}
	if !slices.Equal(revoked, was) {
		e := *t.Environment(to[t.EnvironmentSlot()])
		e.Revoked = revoked
		to[t.EnvironmentSlot()] = c.InternEnvironment(e)
	}
}

// before is kernel.Step.Before for a step from the cursor's source.
func (c *Cursor) before(label *Label, position int) kernel.Value {
	if label.Woke != nil && position == label.Action.Node {
		return label.Woke
	}
	return c.t.Value(position, c.from[position])
}

func (c *Cursor) prune(label *Label, bound string) {
	c.tally.Pruned.Add(bound)
	c.steps = append(c.steps, Step{Label: label, Pruned: true, Breaks: None})
}

// Within reports whether a node's state keeps to every bound.
func (c *Cursor) Within(position int, local uint32) bool {
	return c.firstBroken(position, local) == len(c.t.sys.Bounds())
}

// firstBroken returns the index of the first bound that a node's state breaks, or the number of bounds.
func (c *Cursor) firstBroken(position int, local uint32) int {
	e := c.t.entry(position, local)
	if first, known := e.facts.get(factBound); known {
		return int(first)
	}
	bounds := c.t.sys.Bounds()
	first := callComparable(c, "a bound", func() int {
		for i, bound := range bounds {
			if !bound.Within(e.value) {
				return i
			}
		}
		return len(bounds)
	})
	return int(c.t.slots[position].remember(c, &e.facts, factBound, uint32(first)))
}
