package tables

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// caller is an evaluator as a joint rule sees it. It memoises each handler on what that reads, so a round's handlers run
// once for each local situation, however many ways the others' coins and the faults can fall.
type caller struct {
	*Evaluator
	frame lts.Frame
	// memos is by handler, and messages numbers those that the rules pass.
	memos    map[*lts.Handler]*memo
	messages map[lts.Value]uint32
	entries  int
	// turn counts the states expanded.
	turn uint64
	key  []byte
}

type memo struct {
	known map[string][]lts.Reaction
	// latest is the answer for the state of that turn, for a handler that takes no message.
	latest []lts.Reaction
	turn   uint64
}

// React implements lts.Caller.
func (c *caller) React(h *lts.Handler, messages ...lts.Value) []lts.Reaction {
	m := c.memos[h]
	if m == nil {
		m = &memo{known: map[string][]lts.Reaction{}}
		c.memos[h] = m
	} else if m.turn == c.turn && len(messages) == 0 {
		return m.latest
	}
	key := c.situation(h, messages)
	reactions, known := m.known[string(key)]
	if !known {
		reactions = c.learn(h, messages)
		// A situation that is the whole state never comes up again.
		const mostEntries, entryBytes, reactionBytes = 1 << 22, 64, 56
		if len(h.Reads) < c.t.nodes && c.entries < mostEntries {
			m.known[string(key)], c.entries = reactions, c.entries+1
			c.t.Charge(entryBytes + len(key) + reactionBytes*len(reactions))
		}
	}
	m.latest, m.turn = reactions, c.turn
	return reactions
}

// situation packs all that a handler reads.
func (c *caller) situation(h *lts.Handler, messages []lts.Value) []byte {
	c.key = c.key[:0]
	add := func(number uint32) { c.key = binary.AppendUvarint(c.key, uint64(number)) }
	if h.Reads != nil {
		add(c.from[c.t.ControlSlot()])
		add(c.from[c.t.SharedSlot()])
		for _, process := range h.Reads {
			add(c.from[process])
		}
	} else if c.from != nil {
		add(c.from[h.Process])
	}
	for _, message := range messages {
		number, known := c.messages[message]
		if !known {
			number = uint32(len(c.messages))
			c.messages[message] = number
			c.t.Charge(sizeOf(message))
		}
		add(number)
	}
	return c.key
}

func (c *caller) learn(h *lts.Handler, messages []lts.Value) []lts.Reaction {
	in := &lts.Input{Shared: c.frame.Shared, Control: c.frame.Control, Messages: slices.Clone(messages), Searching: true}
	if c.from != nil {
		in.Local = c.t.Value(h.Process, c.from[h.Process])
	}
	if h.Reads != nil {
		in.Cells = make([]lts.Value, c.t.nodes)
		for _, process := range h.Reads {
			in.Cells[process] = c.t.Value(process, c.from[process])
		}
	}
	reactions := c.run(h, in)
	for i := range reactions {
		switch r := &reactions[i]; {
		case h.Process == None:
		case r.Local == in.Local:
			r.Stays, r.Handle = true, c.from[h.Process]
		default:
			c.poll()
			r.Handle = c.Intern(h.Process, r.Local)
		}
	}
	return reactions
}

// Every implements lts.Caller.
func (c *caller) Every(h *lts.Handler, messages ...lts.Value) iter.Seq[*lts.Reaction] {
	return func(yield func(*lts.Reaction) bool) {
		reactions := c.React(h, messages...)
		for i := 0; i < len(reactions) && yield(&reactions[i]); i++ {
			continue
		}
	}
}

// Still implements lts.Caller.
func (*caller) Still(*lts.Handler) bool { return false }

// joint emits the steps of a joint rule, or the starts of one, and calls then, if it is not nil, after each.
func (c *Evaluator) joint(r *lts.Rule, then func() bool) (more bool) {
	t, frame := c.t, &c.caller.frame
	if frame.Control, frame.Shared = t.rules.Control, nil; c.from != nil {
		frame.Control, frame.Shared = t.Control(c.from[t.ControlSlot()]), t.Value(t.SharedSlot(), c.from[t.SharedSlot()])
	}
	more = true
	r.Fire(frame, func(o lts.Outcome) bool {
		to := c.next()
		c.first, c.last = 0, t.nodes
		for _, w := range o.Writes {
			to[w.Process] = w.Handle
		}
		if o.Control != nil && o.Control != frame.Control {
			to[t.ControlSlot()] = c.InternControl(o.Control)
		}
		if o.Shared != nil || c.from == nil {
			to[t.SharedSlot()] = c.Intern(t.SharedSlot(), o.Shared)
		}
		if c.fillQueues(o, to) && c.emit(o.Label, to, None, 0) && !c.aside {
			c.coverOnce(o.Label)
		}
		more = then == nil || then()
		return more
	})
	return more
}

// fillQueues posts the messages of a start. It reports whether they fit.
func (c *Evaluator) fillQueues(o lts.Outcome, to Vector) bool {
	if len(o.Sent) == 0 || c.t.Links() == 0 {
		return true
	}
	queues := make([][]uint32, c.t.Links())
	for _, m := range slices.SortedStableFunc(slices.Values(o.Sent), func(a, b lts.Post) int { return a.Link - b.Link }) {
		if !o.Control.Closed(m.Link) {
			queues[m.Link] = append(queues[m.Link], c.InternMessage(m.Link, m.Message))
		}
	}
	for link, messages := range queues {
		if c.t.rules.Merges {
			messages = slices.Compact(messages)
		}
		if bound := c.t.rules.Bound; bound > 0 && len(messages) > bound {
			c.prune(o.Label, kernel.ChannelBoundName(bound), None)
			return false
		}
		to[c.t.ChannelSlot(link)] = c.InternChannel(link, messages)
	}
	return true
}

// coverOnce records the coverage of a joint step, sparing what its label has in common with earlier ones.
func (c *Evaluator) coverOnce(label *lts.Label) {
	const mostKept = 1 << 12
	if len(c.covered) > mostKept {
		clear(c.covered)
	}
	if !c.covered[label.Action] {
		c.covered[label.Action] = true
		c.tally.Cover(c.t.job.Plan, *kernel.ActionOf(label), nil)
	}
	c.tally.Hear(c.t.job.Plan, label.Sent, label.Emitted)
	for i := 0; c.t.job.Plan.KindOf != nil && i < len(label.Sent); i++ {
		if message := label.Sent[i].Message; !c.covered[message] {
			c.covered[message] = true
			c.tally.SentKinds.Add(c.t.job.Plan.KindOf(message))
		}
	}
}
