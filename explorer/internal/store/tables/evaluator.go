package tables

import (
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// Step is one step of the system. Its label is shared and immutable, and outlives it.
type Step struct {
	*lts.Label
	// To is where it leads. It means nothing if the step is pruned.
	To Vector
	// Pruned says that the step goes beyond a bound. It is not a transition, but its source is not an end.
	Pruned bool
	// Breaks is the first claim of kind Step that it violates, or None.
	Breaks int
	// Takes is the link from whose queue it takes the message numbered Head, or None.
	Takes int
	Head  uint32
}

// Evaluator is one goroutine's access to the tables. The methods that return no error may panic with the user's code: run
// them under kernel.Guard.
type Evaluator struct {
	t     *Tables
	tally job.Coverage
	aside bool
	// from is the source of the steps, or nil for starts. The vectors of the steps are cut from arena.
	from      Vector
	expansion expansion
	judging   judging
	steps     []Step
	arena     []uint32
	key       []byte
	views     []uint32
	// verdicts memoises the conditions, and exercised marks the claims that are in the tally.
	verdicts  map[string]verdict
	exercised []bool
	effect    Effect
	// pending holds the memoised calls that have yet to be repeated.
	pending []func()
	// Digest sums up the views and results met in judging, for the caller to read and reset.
	Digest uint64
	// Fleeting says that a call was not worth remembering. The caller resets it too.
	Fleeting bool
	// caller serves the joint rules. The maps memoise the local rules that have a Fire function, and the observers.
	caller   caller
	fired    map[firing][]move
	observed map[[4]uint32]uint32
	covered  map[any]bool
	// fleeting is the room for the calls that are not memoised.
	fleeting fleeting
	reuse    reuse
	batch    batch
	decoded  *decodedValues
	// offered and numbers are the room for one call's shared values.
	offered []kernel.Value
	numbers []uint32
	// recent holds the latest of observed for each process, which spares most lookups.
	recent [64]struct {
		key     [4]uint32
		control uint32
	}
	// The rule at hand can write only the processes from first up to, but not including, last.
	first, last int
	// polls counts work since the last look at the limits, and sent the messages in the labels of the steps.
	polls, sent int
}

// Evaluator returns a new evaluator.
func (t *Tables) Evaluator() *Evaluator {
	c := &Evaluator{
		t: t, exercised: make([]bool, len(t.job.Plan.Claims)),
		fired: map[firing][]move{}, observed: map[[4]uint32]uint32{}, covered: map[any]bool{},
	}
	c.caller = caller{Evaluator: c, memos: map[*lts.Handler]*memo{}, messages: map[lts.Value]uint32{}}
	c.caller.frame = lts.Frame{Caller: &c.caller, Searching: true}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.evaluators = append(t.evaluators, c)
	return c
}

// Tables returns the tables that the evaluator reads.
func (c *Evaluator) Tables() *Tables { return c.t }

// Aside leaves the steps out of the coverage, until the function that it returns is called.
func (c *Evaluator) Aside() (resume func()) {
	tally := c.tally
	c.tally, c.aside = job.Coverage{}, true
	return func() { c.tally, c.aside = tally, false }
}

func (c *Evaluator) begin(from Vector) {
	c.from, c.steps, c.arena, c.sent = from, c.steps[:0], c.arena[:0], 0
	c.caller.turn++
}

// Starts calls visit with each start, pruned ones included, until it returns false. The step's vector lasts until visit
// returns; visit must not ask this evaluator for successors.
func (c *Evaluator) Starts(visit func(Step) bool) error {
	return kernel.Guard(func() {
		c.begin(nil)
		for _, r := range c.t.rules.Starts {
			if !c.joint(r, func() bool {
				defer c.begin(nil)
				return visit(c.steps[0])
			}) {
				return
			}
		}
	})
}

// Successors returns every step from a state, group by group, and whether the state is an end. The steps last until
// the evaluator is next asked for steps, and from must not be one of their vectors.
func (c *Evaluator) Successors(from Vector) (steps []Step, ended bool, err error) {
	steps, busy, err := c.expandGuarded(c.t.groups, from)
	return steps, !busy, err
}

// Expand is Successors for one group. A state is an end if no group is busy.
func (c *Evaluator) Expand(group int, from Vector) (steps []Step, busy bool, err error) {
	return c.expandGuarded(c.t.groups[group:group+1], from)
}

// expansion is the argument and the result of a function that is made once, since a guard puts its function on the heap.
type expansion struct {
	groups []Group
	busy   bool
	run    func()
}

func (c *Evaluator) expandGuarded(groups []Group, from Vector) (steps []Step, busy bool, err error) {
	x := &c.expansion
	if c.begin(from); x.run == nil {
		x.run = func() {
			control := c.t.Control(c.from[c.t.ControlSlot()])
			for i := range x.groups {
				x.busy = c.expand(&x.groups[i], control) || x.busy
			}
		}
	}
	x.groups, x.busy = groups, false
	err = kernel.Guard(x.run)
	return c.steps, x.busy, err
}

// next returns a copy of the source, or for a start zeros, to change and emit.
func (c *Evaluator) next() Vector {
	c.poll()
	width, used := c.t.Width(), len(c.arena)
	if used+width > cap(c.arena) {
		c.arena, used = make([]uint32, 0, max(4*width, 2*cap(c.arena))), 0
	}
	c.arena = c.arena[:used+width]
	to := c.arena[used : used+width : used+width]
	if copy(to, c.from); c.from == nil {
		clear(to)
	}
	return to
}

// emit adds a step. It applies the bounds on nodes, the observers and the claims of kind Step, and reports whether the
// step is within the bounds.
func (c *Evaluator) emit(label *lts.Label, to Vector, takes int, head uint32) bool {
	t := c.t
	c.sent, c.polls = c.sent+len(label.Sent), c.polls+len(label.Sent)/8
	if label.Beyond != "" {
		c.prune(label, label.Beyond, takes)
		return false
	}
	if bounds := t.sys.Bounds(); len(bounds) > 0 {
		first := len(bounds)
		for position := c.first; position < c.last; position++ {
			if local := to[position]; c.from == nil || local != c.from[position] {
				first = min(first, c.firstBroken(position, local))
			}
		}
		if first < len(bounds) {
			c.prune(label, bounds[first].Name, takes)
			return false
		}
	}
	if len(t.rules.Observers) > 0 && c.from != nil {
		c.observe(label, to)
	}
	breaks := None
	if len(t.claims.steps) > 0 && c.from != nil {
		breaks = c.judgeStep(label, to)
	}
	c.steps = append(c.steps, Step{Label: label, To: to, Breaks: breaks, Takes: takes, Head: head})
	return true
}

func (c *Evaluator) prune(label *lts.Label, bound string, takes int) {
	c.tally.Pruned.Add(bound)
	c.steps = append(c.steps, Step{Label: label, Pruned: true, Breaks: None, Takes: takes})
}

// pollEvery is how many outcomes pass between two looks at the limits.
const pollEvery = 1 << 10

// Poll counts a little work, and lets the limits stop a step with very much of it: it panics with [ErrInterrupted].
func (c *Evaluator) Poll() { c.poll() }

func (c *Evaluator) poll() {
	if c.polls++; c.polls >= pollEvery {
		const stepBytes = 250 // With its label, and the room for its list to double.
		const sentBytes = 48
		c.polls = 0
		c.t.poll(len(c.steps)*(stepBytes+12*c.t.Width()) + sentBytes*c.sent)
	}
}

func (t *Tables) poll(bytes int) {
	if t.stop != nil && t.stop(uint64(bytes)) {
		panic(ErrInterrupted)
	}
}

// firstBroken returns the index of the first bound that a node's state breaks, or the number of bounds.
func (c *Evaluator) firstBroken(position int, local uint32) int {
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
