package tables

import (
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// expand emits the steps of a group from the evaluator's source, in an order that depends only on values. It reports
// whether one keeps the state from being an end.
func (c *Evaluator) expand(g *Group, control lts.Control) (busy bool) {
	first, t := len(c.steps), c.t
	if g.Quiet && !c.quiet() {
		return false
	}
	for _, batch := range g.batches {
		link := batch[0].Takes
		if link == None {
			c.apply(batch, control, 0, 0)
		} else if queue := c.from[t.ChannelSlot(link)]; queue != 0 {
			for _, head := range t.Heads(link, queue) {
				c.apply(batch, control, head, c.edit(link, queue, editRemove, head))
			}
		}
	}
	for i := first; i < len(c.steps); i++ {
		if label := c.steps[i].Label; label.Forced && !label.Idle {
			return true
		}
	}
	return false
}

func (c *Evaluator) quiet() bool {
	return !slices.ContainsFunc(c.from[c.t.ChannelSlot(0):], func(queue uint32) bool { return queue != 0 })
}

// apply emits the steps of some rules on one message, whose queue is rest without it.
func (c *Evaluator) apply(rules []rule, control lts.Control, head, rest uint32) {
	for i := range rules {
		switch r := &rules[i]; {
		case r.Open != nil && !r.Open(control), r.WhenQuiet && !c.quiet():
		case r.Joint:
			c.joint(r.Rule, nil)
		case r.handler == nil:
			c.take(r, c.fire(r, nil, head), head, rest)
		case !c.ready(r.handler, c.from[r.handler.slot]):
		case r.Fire == nil:
			c.take(r, c.moves(r.handler, head, false), head, rest)
		default:
			reactions := c.moves(r.handler, head, true)
			for j := range reactions {
				c.take(r, c.fire(r, &reactions[j], head), head, rest)
			}
		}
	}
}

func (c *Evaluator) take(r *rule, moves []move, head, rest uint32) {
	t := c.t
	if c.first, c.last = 0, 0; r.handler != nil && r.handler.Process != None {
		c.first, c.last = r.handler.Process, r.handler.Process+1
	}
	for i := range moves {
		m, to := &moves[i], c.next()
		if r.handler != nil && r.handler.Process != None {
			to[r.handler.Process] = m.local
		}
		if m.shared != unchanged {
			to[t.SharedSlot()] = m.shared
		}
		if m.control != unchanged {
			to[t.ControlSlot()] = m.control
		}
		if (r.Takes != None || m.control != unchanged || len(m.posts) > 0) && !c.moveMessages(r, m, to, head, rest) {
			c.prune(m.label, kernel.ChannelBoundName(t.rules.Bound), r.Takes)
		} else if c.emit(m.label, to, r.Takes, head) && !c.isCovered(m) {
			c.tally.Cover(t.job.Plan, *kernel.ActionOf(m.label), m.label.Sent)
			c.tally.Hear(t.job.Plan, m.label.Sent, m.label.Emitted)
		}
	}
}

// moveMessages brings a step's queues up to date, and reports whether they keep to the bound.
func (c *Evaluator) moveMessages(r *rule, m *move, to Vector, head, rest uint32) bool {
	t, first := c.t, c.t.ChannelSlot(0)
	switch slot := first + r.Takes; {
	case r.Takes == None || m.keeps == 1:
	case m.keeps == 0:
		to[slot] = rest
	default:
		if to[slot] = c.edit(r.Takes, to[slot], editDuplicate, head); to[slot] == overfull {
			return false
		}
	}
	var control lts.Control // It stays nil for the first value, which closes nothing.
	if number := to[t.ControlSlot()]; number != 0 {
		control = t.Control(number)
		for _, links := range [...][]int{r.Closes, r.MayClose} {
			for _, link := range links {
				if control.Closed(link) {
					to[first+link] = 0
				}
			}
		}
	}
	for _, p := range m.posts {
		if link := int(p.link); control == nil || !control.Closed(link) {
			if to[first+link] = c.edit(link, to[first+link], editPost, p.message); to[first+link] == overfull {
				return false
			}
		}
	}
	return true
}

// observe lets the observers see a step.
func (c *Evaluator) observe(label *lts.Label, to Vector) {
	t := c.t
	for process := c.first; process < c.last; process++ {
		before, unseen := c.from[process], label.Before != nil && process == label.Process
		if before == to[process] && !unseen {
			continue
		}
		key := [4]uint32{uint32(process), to[t.ControlSlot()], before, to[process]}
		recent := &c.recent[process%len(c.recent)]
		if recent.key == key && !unseen {
			to[t.ControlSlot()] = recent.control
			continue
		}
		next, known := c.observed[key]
		if !known || unseen {
			control := t.Control(key[1])
			for _, observer := range t.rules.Observers {
				control = observer(control, process, c.before(label, process), t.Value(process, to[process]))
			}
			if next = c.InternControl(control); !unseen {
				const entryBytes = 32
				c.observed[key] = next
				t.Charge(entryBytes)
			}
		}
		if to[t.ControlSlot()] = next; !unseen {
			recent.key, recent.control = key, next
		}
	}
}

// before returns the state from which a step takes a process.
func (c *Evaluator) before(label *lts.Label, process int) lts.Value {
	if label.Before != nil && process == label.Process {
		return label.Before
	}
	return c.t.Value(process, c.from[process])
}
