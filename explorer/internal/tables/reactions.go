package tables

import (
	"math"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Reaction is one way, by its coins, in which a node of an asynchronous algorithm answers an input.
type Reaction struct {
	Label
	// Next is the node's new state, and Posts are the label's messages by number.
	Next  uint32
	Posts []Post
}

// Post is a message put on a link.
type Post struct {
	Link    int
	Message uint32
}

// The keys of a node's entry.next. Deliveries follow, by message, port and whether the node was asleep.
const (
	inputTimeout = iota
	inputRestart
	inputDeliveries
	inputRecover = math.MaxUint32 - 1
)

// Receive returns the reactions of a link's receiver to a message. A receiver that is asleep runs Start first. Like
// Timeout, Restart and Timer it is for asynchronous programs, and records no coverage.
func (c *Cursor) Receive(link int, local, message uint32, asleep bool) []Reaction {
	return c.t.rules.(*asyncRules).receive(c, link, local, message, asleep)
}

// Timeout returns the reactions of a node to its timer.
func (c *Cursor) Timeout(position int, local uint32) []Reaction {
	r := c.t.rules.(*asyncRules)
	return r.react(c, &r.nodes[position].timeout, local, inputTimeout, false)
}

// Restart returns the reactions of a node to a restart.
func (c *Cursor) Restart(position int, local uint32) []Reaction {
	r := c.t.rules.(*asyncRules)
	return r.react(c, &r.nodes[position].restart, local, inputRestart, false)
}

// Timer returns when a node in this state may time out.
func (c *Cursor) Timer(position int, local uint32) model.Timer {
	timer := c.t.rules.(*asyncRules).program.Timer
	if timer == nil {
		return model.TimerOff
	}
	e := c.t.entry(position, local)
	set, known := e.facts.get(factTimer)
	if !known {
		set = uint32(callComparable(c, "Timer", func() model.Timer { return timer(e.value) }))
		c.t.slots[position].remember(c, &e.facts, factTimer, set)
	}
	return model.Timer(set)
}

func (r *asyncRules) receive(c *Cursor, link int, local, message uint32, asleep bool) []Reaction {
	l := &r.links[link]
	input := inputDeliveries + 2*(message*r.nodes[l.To].inPorts+uint32(l.ToPort))
	if asleep {
		input++
	}
	if at, known := r.t.entry(l.To, local).next.get(input); known {
		return r.reactions.at(at)
	}
	return r.react(c, &r.t.message(link, message).deliver, local, input, asleep)
}

// answer is a reaction on plain values.
type answer struct {
	state, woke kernel.Value
	coins       []int
	sent        []kernel.Sent
}

func sameAnswers(a, b []answer) bool {
	return slices.EqualFunc(a, b, func(x, y answer) bool {
		return x.state == y.state && x.woke == y.woke && slices.Equal(x.coins, y.coins) && slices.Equal(x.sent, y.sent)
	})
}

func (r *asyncRules) react(c *Cursor, action *kernel.Action, local, input uint32, asleep bool) []Reaction {
	e := r.t.entry(action.Node, local)
	if at, known := e.next.get(input); known {
		return r.reactions.at(at)
	}
	what := "Receive"
	switch {
	case action.Verb == kernel.Timeout:
		what = "Timeout"
	case action.Restarts():
		what = "Restart"
	case asleep:
		what = "Start or Receive"
	}
	answers := Call(c, what, func() []answer { return r.answers(action, e.value, asleep) }, sameAnswers)
	reactions := make([]Reaction, len(answers))
	idle := action.Verb == kernel.Timeout &&
		!slices.ContainsFunc(answers, func(a answer) bool { return a.state != e.value || len(a.sent) > 0 })
	for i, a := range answers {
		reaction := &reactions[i]
		reaction.Action, reaction.Coins, reaction.Sent, reaction.Woke, reaction.Idle = action, a.coins, a.sent, a.woke, idle
		reaction.Next, reaction.Posts = c.Intern(action.Node, a.state), make([]Post, len(a.sent))
		const postSize = 64
		r.t.Charge(int(unsafe.Sizeof(*reaction)+unsafe.Sizeof(reactions)) + 8*len(a.coins) + postSize*len(a.sent))
		for j, sent := range a.sent {
			reaction.Posts[j] = Post{Link: sent.Link, Message: c.InternMessage(sent.Link, sent.Message)}
		}
	}
	r.mu.Lock()
	at := r.reactions.add(reactions)
	r.mu.Unlock()
	r.t.slots[action.Node].remember(c, &e.next, input, at)
	return reactions
}

func (r *asyncRules) answers(action *kernel.Action, state kernel.Value, asleep bool) (answers []answer) {
	for coins := range kernel.AllCoins() {
		at := kernel.Site{Instance: r.t.sys.Instance(), Position: action.Node, Coins: coins}
		a := answer{state: state}
		switch action.Verb {
		case kernel.Timeout:
			a.state, a.sent = r.program.Timeout(at, state)
		case kernel.Restart, kernel.Recover:
			a.state, a.sent = r.program.Restart(at, state)
		default:
			if asleep {
				a.woke, a.sent = r.program.Start(at)
				a.state = a.woke
			}
			next, replies := r.program.Receive(at, a.state, r.links[action.Link].ToPort, action.Message)
			a.state, a.sent = next, append(a.sent, replies...)
		}
		a.coins = coins.Flipped()
		answers = append(answers, a)
	}
	return answers
}
