package tables

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// midStep takes each of a node's steps with a crash or a restart in the middle of it.
func (r *asyncRules) midStep(c *Cursor, position int, from Vector) bool {
	e, environment := r.environment(from), r.t.EnvironmentSlot()
	asleep := e.Health[position] == kernel.Asleep
	for _, link := range r.t.sys.Instance().Network.In(position) {
		slot := r.t.ChannelSlot(link)
		for _, head := range r.t.Value(slot, from[slot]).(*channel).heads {
			taken := slices.Clone(from)
			if taken[slot] = r.edit(c, link, from[slot], editRemove, head); asleep {
				taken[environment] = r.strike(c, from, strikeWake, position)
			}
			r.interrupt(c, taken, r.receive(c, link, from[position], head, asleep))
		}
	}
	if r.timesOut(c, position, from, model.TimerAnyTime) || r.timesOut(c, position, from, model.TimerWhenQuiet) && r.quiet(from) {
		r.interrupt(c, from, c.Timeout(position, from[position]))
	}
	if r.restarts(position, from) {
		restarted := slices.Clone(from)
		restarted[environment] = r.strike(c, from, strikeRestart, 0)
		r.interrupt(c, restarted, c.Restart(position, from[position]))
	}
	return false
}

// recover brings back a node that a restart struck in mid-step.
func (r *asyncRules) recover(c *Cursor, position int, from Vector) bool {
	back := slices.Clone(from)
	back[r.t.EnvironmentSlot()] = r.strike(c, from, strikeWake, position)
	reactions := r.react(c, &r.nodes[position].recover, from[position], inputRecover, false)
	for i := range reactions {
		to := c.Next()
		copy(to, back)
		r.finish(c, r.environment(back), &reactions[i], to)
	}
	r.interrupt(c, back, reactions)
	return true
}

// interrupt emits the interruptions of some reactions, given the state as it is just before the handler runs.
func (r *asyncRules) interrupt(c *Cursor, ready Vector, reactions []Reaction) {
	e := r.environment(ready)
	before := &kernel.State{Health: e.Health, Severed: e.Severed, Used: r.environment(c.from).Used}
	for i := range reactions {
		whole := &reactions[i]
		for action := range r.t.sys.Interruptions(before, *whole.Action, whole.Sent) {
			part := &Reaction{Next: whole.Next, Posts: kernel.Without(whole.Posts, action.Withheld)}
			part.Action, part.Coins, part.Woke, part.Sent = &action, whole.Coins, whole.Woke, kernel.Without(whole.Sent, action.Withheld)
			to, change := c.Next(), strikeDown
			if copy(to, ready); len(action.Crashing) > 0 {
				change = strikeCrash
				for _, link := range r.t.sys.Instance().Network.In(action.Node) {
					to[r.t.ChannelSlot(link)] = 0
				}
			}
			to[r.t.EnvironmentSlot()] = r.strike(c, ready, change, action.Node)
			r.finish(c, r.environment(to), part, to)
		}
	}
}
