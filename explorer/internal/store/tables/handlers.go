package tables

import (
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/recount-checker/recount/model/lts"
)

// handler is an lts.Handler with the place of its memo, which is a row in each value of the cell that it writes.
type handler struct {
	*lts.Handler
	slot int
	// index is its place among the handlers that share those rows.
	index uint32
	// memo stands in for those rows if the handler has no process.
	memo row
}

// move is an outcome of a local rule, on numbers.
type move struct {
	label *lts.Label
	// local, shared and control are the cells' new values, or unchanged.
	local, shared, control uint32
	covered                atomic.Bool
	// fleeting says that the move is not memoised, so that the evaluator must remember that its action is covered.
	fleeting bool
	posts    []post
	keeps    int
}

type post struct{ link, message uint32 }

const unchanged = math.MaxUint32

// handler registers a handler of a local rule.
func (t *Tables) handler(h *lts.Handler) *handler {
	if h != nil && t.handlers[h] == nil {
		slot := h.Process
		if slot == None {
			slot = t.SharedSlot()
		}
		t.handlers[h] = &handler{Handler: h, slot: slot, index: t.slots[slot].handlers}
		if t.slots[slot].handlers++; h.Shared && t.compact == nil {
			t.compact = newCompactValues(t)
		}
	}
	return t.handlers[h]
}

// ready reports whether a process's state passes a handler's guard.
func (c *Evaluator) ready(h *handler, local uint32) bool {
	if h.Ready == nil {
		return true
	} else if h.Process == None {
		return h.Ready(c.t.Value(h.slot, local))
	}
	e, key := c.t.entry(h.slot, local), factReady+factKinds*h.index
	passes, known := e.facts.get(key)
	if !known {
		if c.readyOnce(h.Handler, e.value) {
			passes = 1
		} else if c.t.auditor != nil {
			c.t.auditor.Handler(h.Handler, e.value, nil, c.poll)
		}
		c.t.slots[h.slot].remember(c, &e.facts, key, passes)
	}
	return passes == 1
}

// moves returns a handler's reactions in the evaluator's source, to the message with the given number if it takes one.
// Unless they are wanted for good, they may last only until the next call.
func (c *Evaluator) moves(h *handler, input uint32, forGood bool) []move {
	t := c.t
	if h.Shared {
		if input = c.from[t.SharedSlot()]; !forGood && !c.reuse.keeps(input) {
			return c.fleetingMoves(h, input)
		}
	}
	slot, memo, key := &t.slots[h.slot], &h.memo, input
	if h.Process != None {
		memo, key = &slot.at(c.from[h.slot]).next, input*slot.handlers+h.index
	}
	at, known := memo.get(key)
	if h.Shared {
		c.reuse.count(input, known)
	}
	if !known {
		at = slot.remember(c, memo, key, t.keep(c.fill(h, input)))
	}
	return t.moves.at(at)
}

// fill runs a handler whose moves are about to be memoised.
func (c *Evaluator) fill(h *handler, input uint32) []move {
	in := &lts.Input{Searching: true}
	given := c.prepare(h, input, in)
	reactions := c.runOnce(h.Handler, in)
	moves := c.internReactions(h, in, given, reactions, nil)
	for i := range moves {
		c.compile(&moves[i], lts.Outcome{Label: reactions[i].Label})
	}
	return moves
}

// prepare sets a handler's input, and returns its message or shared value.
func (c *Evaluator) prepare(h *handler, input uint32, in *lts.Input) (given lts.Value) {
	if in.Local = nil; h.Process != None {
		in.Local = c.t.Value(h.Process, c.from[h.Process])
	}
	if h.Shared {
		given = c.shared(input)
		in.Shared = given
	} else if h.Link != None {
		given = c.t.Message(h.Link, input)
		in.Messages = []lts.Value{given}
	}
	return given
}

// internReactions audits a call, and returns a move for each reaction, in the room of some others.
func (c *Evaluator) internReactions(h *handler, in *lts.Input, given lts.Value, reactions []lts.Reaction, room []move) []move {
	t := c.t
	if t.auditor != nil {
		t.auditor.Handler(h.Handler, in.Local, given, c.poll)
	}
	if h.Shared {
		c.offered = c.offered[:0]
		for i := range reactions {
			if reactions[i].Beyond == "" {
				c.offered = append(c.offered, reactions[i].Shared)
			}
		}
		c.numbers = t.compact.intern(c, c.numbers[:0], c.offered)
	}
	numbers := c.numbers
	moves := slices.Grow(room[:0], len(reactions))[:len(reactions)]
	clear(moves)
	for i := range reactions {
		m, local := &moves[i], reactions[i].Local
		if c.poll(); h.Process != None && local == in.Local {
			m.local = c.from[h.Process]
		} else if h.Process != None {
			m.local = c.Intern(h.Process, local)
		}
		if m.label, m.shared, m.control = reactions[i].Label, unchanged, unchanged; h.Shared && m.label.Beyond == "" {
			m.shared, numbers = numbers[0], numbers[1:]
		}
	}
	return moves
}

// keep returns the place of some moves.
func (t *Tables) keep(moves []move) uint32 {
	if len(moves) == 0 {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.moves.add(moves)
}

// compile completes a move with an outcome.
func (c *Evaluator) compile(m *move, o lts.Outcome) {
	if m.label, m.keeps, m.control = o.Label, o.Keeps, unchanged; o.Control != nil {
		m.control = c.InternControl(o.Control)
	}
	m.posts = slices.Grow(m.posts, len(o.Sent))
	for _, sent := range o.Sent {
		m.posts = append(m.posts, post{uint32(sent.Link), c.InternMessage(sent.Link, sent.Message)})
	}
	const labelBytes, postBytes = 400, 48
	if c.t.Charge(int(unsafe.Sizeof(*m)) + postBytes*len(o.Sent) + 8*len(o.Coins)); o.Name == "" { // Named labels are shared.
		c.t.Charge(labelBytes)
	}
}

// firing is all that the outcomes of a local rule with a Fire function depend on.
type firing struct {
	rule          *lts.Rule
	reaction      *move
	control, head uint32
}

// fire returns what a rule makes of one reaction of its handler, or of none.
func (c *Evaluator) fire(r *rule, reaction *move, head uint32) []move {
	t := c.t
	key := firing{r.Rule, reaction, c.from[t.ControlSlot()], head}
	moves, known := c.fired[key]
	if known {
		return moves
	}
	frame, local, shared := lts.Frame{Control: t.Control(key.control), Searching: true}, uint32(0), uint32(unchanged)
	if r.Takes != None {
		frame.Head = t.Message(r.Takes, head)
	}
	if reaction != nil {
		frame.Reaction, local, shared = reaction.label, reaction.local, reaction.shared
	}
	r.Fire(&frame, func(o lts.Outcome) bool {
		c.poll()
		moves = append(moves, move{local: local, shared: shared})
		c.compile(&moves[len(moves)-1], o)
		return true
	})
	const overhead = 64
	t.Charge(overhead)
	c.fired[key] = moves
	return moves
}

// run calls a handler whose reactions are about to be memoised.
func (c *Evaluator) run(h *lts.Handler, in *lts.Input) []lts.Reaction {
	t := c.t
	return call(c, h.Name, func() []lts.Reaction { return t.react(h, in) },
		func(a, b []lts.Reaction) bool { return slices.EqualFunc(a, b, lts.Reaction.Equal) }, func(r []lts.Reaction) int { return len(r) })
}

func (t *Tables) react(h *lts.Handler, in *lts.Input) (reactions []lts.Reaction) {
	h.Run(in, t.gathering(&reactions))
	return reactions
}

// gathering returns a function that adds a reaction to a list, within the limits.
func (t *Tables) gathering(reactions *[]lts.Reaction) func(lts.Reaction) bool {
	return func(reaction lts.Reaction) bool {
		const reactionBytes = 600
		if *reactions = append(*reactions, reaction); len(*reactions)%pollEvery == 0 {
			t.poll(reactionBytes * len(*reactions))
		}
		return true
	}
}
