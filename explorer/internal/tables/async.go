package tables

import (
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// asyncRules follow the kernel's rules for asynchronous algorithms.
type asyncRules struct {
	t       *Tables
	program *kernel.Async
	setting model.Setting
	links   []model.Link
	nodes   []asyncNode
	// parts says what each group is.
	parts      []part
	heal       Label
	partitions func() []partition
	boundName  string

	mu        sync.Mutex
	reactions list[[]Reaction]
}

type asyncNode struct {
	inPorts                          uint32
	timeout, restart, recover, crash kernel.Action
	crashed                          Label
}

// part is a group: the function that expands it, and the link or node that it is about.
type part struct {
	expand  func(r *asyncRules, c *Cursor, subject int, from Vector) bool
	subject int
}

func newAsyncRules(t *Tables, program *kernel.Async) *asyncRules {
	network := t.sys.Instance().Network
	r := &asyncRules{
		t: t, program: program, setting: t.sys.Setting(), links: network.Links(), nodes: make([]asyncNode, t.nodes),
	}
	r.heal.Action = &kernel.Action{Verb: kernel.Heal}
	r.partitions = sync.OnceValue(r.listPartitions)
	r.boundName = kernel.ChannelBoundName(r.setting.ChannelBound)
	for position := range r.nodes {
		n := &r.nodes[position]
		n.inPorts = uint32(len(network.In(position)))
		n.timeout = kernel.Action{Verb: kernel.Timeout, Node: position}
		n.restart = kernel.Action{Verb: kernel.Restart, Node: position}
		n.recover = kernel.Action{Verb: kernel.Recover, Node: position}
		n.crash = kernel.Action{Verb: kernel.Crash, Node: position}
		n.crashed.Action = &n.crash
	}
	return r
}

func (r *asyncRules) Groups() (groups []Group) {
	t, network, budget := r.t, r.t.sys.Instance().Network, r.setting.Faults
	add := func(p part, g Group) { r.parts, groups = append(r.parts, p), append(groups, g) }
	for link, l := range r.links {
		slot := t.ChannelSlot(link)
		g := Group{Slots: r.slots(network.Out(l.To), l.To, slot), Outputs: r.channels(network.Out(l.To), link), Gate: []int{slot}}
		if l.From != l.To {
			g.Inputs = g.Gate
		}
		add(part{(*asyncRules).onLink, link}, g)
	}
	for position := range t.nodes {
		if r.program.Timer != nil || budget.Restart > 0 {
			add(part{(*asyncRules).onNode, position}, Group{
				Slots: r.slots(network.Out(position), position), Outputs: r.channels(network.Out(position), None),
				Gate: r.slots(nil, position),
				Open: func(c *Cursor, from Vector) bool {
					return r.timesOut(c, position, from, model.TimerAnyTime) || r.restarts(position, from)
				},
			})
		}
	}
	if r.program.Timer != nil {
		add(part{expand: (*asyncRules).whenQuiet}, Group{Slots: t.AllSlots(), Quiet: true})
	}
	for position := range t.nodes {
		if budget.Crash > 0 {
			add(part{(*asyncRules).crash, position}, Group{
				Slots: r.slots(network.In(position)), Empties: r.channels(network.In(position), None), Gate: r.slots(nil),
				Open: func(_ *Cursor, from Vector) bool { return r.environment(from).Used.Crash < budget.Crash },
			})
		}
	}
	if budget.Partition > 0 {
		add(part{expand: (*asyncRules).partition}, Group{
			Slots: r.slots(span(0, len(r.links))), Gate: r.slots(nil),
			Open: func(_ *Cursor, from Vector) bool { return r.canPartition(r.environment(from)) },
		})
		add(part{expand: (*asyncRules).healing}, Group{Slots: r.slots(nil)})
	}
	for position := range t.nodes {
		if budget.Crash+budget.Restart == 0 || r.setting.Crashes == model.Atomic {
			break
		}
		links := slices.Concat(network.In(position), network.Out(position))
		if r.program.Timer != nil { // It may wait for every channel to be empty.
			links = span(0, len(r.links))
		}
		add(part{(*asyncRules).midStep, position}, Group{
			Slots: r.slots(links, position), Gate: r.slots(nil),
			Open: func(_ *Cursor, from Vector) bool {
				e := r.environment(from)
				return e.Used.Crash < budget.Crash || e.Used.Restart < budget.Restart || e.Health[position] == kernel.Recovering
			},
		})
	}
	return groups
}

// slots lists the environment, the channels of some links, and some other slots.
func (r *asyncRules) slots(links []int, others ...int) []int {
	slots := append(append(make([]int, 0, 1+len(links)+len(others)), r.t.EnvironmentSlot()), others...)
	for _, link := range links {
		slots = append(slots, r.t.ChannelSlot(link))
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

// channels lists the slots of some links, but for one.
func (r *asyncRules) channels(links []int, except int) (slots []int) {
	for _, link := range links {
		if link != except {
			slots = append(slots, r.t.ChannelSlot(link))
		}
	}
	return slots
}

func (*asyncRules) Starts(c *Cursor, yield func() bool) { c.KernelStarts(yield) }

func (r *asyncRules) Expand(c *Cursor, group int, from Vector) bool {
	if down := slices.Index(r.environment(from).Health, kernel.Recovering); down >= 0 {
		return group == len(r.parts)-r.t.nodes+down && r.recover(c, down, from)
	}
	p := r.parts[group]
	return p.expand(r, c, p.subject, from)
}

func (r *asyncRules) environment(v Vector) *Environment {
	return r.t.Environment(v[r.t.EnvironmentSlot()])
}

// onLink delivers, loses or duplicates each message that a link can deliver next.
func (r *asyncRules) onLink(c *Cursor, link int, from Vector) bool {
	slot, environment := r.t.ChannelSlot(link), r.t.EnvironmentSlot()
	if from[slot] == 0 {
		return false
	}
	e, receiver := r.environment(from), r.links[link].To
	asleep := e.Health[receiver] == kernel.Asleep
	for _, head := range r.t.Value(slot, from[slot]).(*channel).heads {
		rest := r.edit(c, link, from[slot], editRemove, head)
		reactions := r.receive(c, link, from[receiver], head, asleep)
		for i := range reactions {
			to := c.Next()
			to[slot] = rest
			if asleep {
				to[environment] = r.strike(c, from, strikeWake, receiver)
			}
			r.finish(c, e, &reactions[i], to)
		}
		if e.Used.Loss < r.setting.Faults.Loss {
			to := c.Next()
			to[slot], to[environment] = rest, r.strike(c, from, strikeLose, 0)
			c.Emit(&r.t.message(link, head).lost, to)
		}
		if e.Used.Dup < r.setting.Faults.Dup {
			to, label := c.Next(), &r.t.message(link, head).duplicated
			to[slot], to[environment] = r.edit(c, link, from[slot], editDuplicate, head), r.strike(c, from, strikeDuplicate, 0)
			if to[slot] == overfull {
				c.prune(label, r.boundName)
			} else {
				c.Emit(label, to)
			}
		}
	}
	return true
}

// finish completes a step with a node's reaction. A partition or the receiver's crash loses a message.
func (r *asyncRules) finish(c *Cursor, e *Environment, reaction *Reaction, to Vector) {
	to[reaction.Action.Node] = reaction.Next
	for _, post := range reaction.Posts {
		if e.Health[r.links[post.Link].To] == kernel.Crashed || slices.Contains(e.Severed, post.Link) {
			continue
		}
		slot := r.t.ChannelSlot(post.Link)
		if to[slot] = r.edit(c, post.Link, to[slot], editPost, post.Message); to[slot] == overfull {
			c.prune(&reaction.Label, r.boundName)
			return
		}
	}
	c.Emit(&reaction.Label, to)
}

func (r *asyncRules) timesOut(c *Cursor, position int, from Vector, when model.Timer) bool {
	return r.environment(from).Health[position] == kernel.Running && c.Timer(position, from[position]) == when
}

func (r *asyncRules) restarts(position int, from Vector) bool {
	e := r.environment(from)
	return e.Used.Restart < r.setting.Faults.Restart && e.Health[position] == kernel.Running
}

func (r *asyncRules) timeOut(c *Cursor, position int, from Vector, when model.Timer) bool {
	if !r.timesOut(c, position, from, when) {
		return false
	}
	reactions := c.Timeout(position, from[position])
	for i := range reactions {
		r.finish(c, r.environment(from), &reactions[i], c.Next())
	}
	return !reactions[0].Idle
}

// onNode fires a timer that may fire at any time, or restarts the node.
func (r *asyncRules) onNode(c *Cursor, position int, from Vector) bool {
	busy := r.timeOut(c, position, from, model.TimerAnyTime)
	if r.restarts(position, from) {
		reactions := c.Restart(position, from[position])
		for i := range reactions {
			to := c.Next()
			to[r.t.EnvironmentSlot()] = r.strike(c, from, strikeRestart, 0)
			r.finish(c, r.environment(from), &reactions[i], to)
		}
	}
	return busy
}

// whenQuiet fires the timers that wait until no message is in flight.
func (r *asyncRules) whenQuiet(c *Cursor, _ int, from Vector) (busy bool) {
	if !r.quiet(from) {
		return false
	}
	for position := range r.nodes {
		busy = r.timeOut(c, position, from, model.TimerWhenQuiet) || busy
	}
	return busy
}

func (r *asyncRules) quiet(v Vector) bool {
	return !slices.ContainsFunc(v[r.t.ChannelSlot(0):], func(channel uint32) bool { return channel != 0 })
}
