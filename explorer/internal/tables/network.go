package tables

import (
	"math"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// The changes to a channel.
const (
	editPost = iota
	editRemove
	editDuplicate
	edits
)

// overfull is the channel that would pass the channel bound.
const overfull = math.MaxUint32

// edit returns the channel that results from a change.
func (r *asyncRules) edit(c *Cursor, link int, number, change, message uint32) uint32 {
	slot := &r.t.slots[r.t.ChannelSlot(link)]
	e, key := slot.at(number), message*edits+change
	if next, known := e.next.get(key); known {
		return next
	}
	messages := slices.Clone(e.value.(*channel).messages)
	place := slices.Index(messages, message)
	switch {
	case change == editRemove:
		messages = slices.Delete(messages, place, place+1)
	case r.setting.ChannelBound > 0 && len(messages) >= r.setting.ChannelBound:
		return slot.remember(c, &e.next, key, overfull)
	case change == editDuplicate:
		messages = slices.Insert(messages, place, message)
	case r.setting.Channels == model.Unordered:
		place, _ = slices.BinarySearchFunc(messages, message, func(a, b uint32) int {
			return kernel.Compare(r.t.Message(link, a), r.t.Message(link, b))
		})
		messages = slices.Insert(messages, place, message)
	default:
		messages = append(messages, message)
	}
	return slot.remember(c, &e.next, key, c.InternChannel(link, messages))
}

// Factors reports whether a group's steps can be found with its Outputs and Empties empty, and then corrected with
// Append. Under a channel bound they cannot, since what a channel holds decides whether a step is pruned.
func (t *Tables) Factors(g *Group) bool {
	return len(g.Outputs)+len(g.Empties) > 0 && t.sys.Setting().ChannelBound == 0
}

// Append returns the channel that results from posting to one all the messages of another. There must be no bound.
func (c *Cursor) Append(slot int, channel, added uint32) uint32 {
	link := slot - c.t.ChannelSlot(0)
	for _, message := range c.t.Channel(link, added) {
		channel = c.t.rules.(*asyncRules).edit(c, link, channel, editPost, message)
	}
	return channel
}

// The changes to the environment.
const (
	strikeWake = iota
	strikeLose
	strikeDuplicate
	strikeRestart
	strikeCrash
	strikePartition
	strikeHeal
	strikeDown
	strikes
)

// strike returns the environment that results from a change. The subject is a node, or the index of a partition.
func (r *asyncRules) strike(c *Cursor, from Vector, change, subject int) uint32 {
	slot := &r.t.slots[r.t.EnvironmentSlot()]
	e, key := slot.at(from[r.t.EnvironmentSlot()]), uint32(subject*strikes+change)
	if next, known := e.next.get(key); known {
		return next
	}
	next := *e.value.(*Environment)
	next.Health = slices.Clone(next.Health)
	switch change {
	case strikeDown:
		next.Used.Restart++
		next.Health[subject] = kernel.Recovering
	case strikeWake:
		next.Health[subject] = kernel.Running
	case strikeLose:
		next.Used.Loss++
	case strikeDuplicate:
		next.Used.Dup++
	case strikeRestart:
		next.Used.Restart++
	case strikeCrash:
		next.Used.Crash++
		next.Health[subject] = kernel.Crashed
	case strikePartition:
		next.Used.Partition++
		next.Severed = r.partitions()[subject].severed
	default:
		next.Severed = nil
	}
	return slot.remember(c, &e.next, key, c.InternEnvironment(next))
}

// empty emits a fault that changes the environment and empties some channels.
func (r *asyncRules) empty(c *Cursor, label *Label, environment uint32, links []int) {
	to := c.Next()
	to[r.t.EnvironmentSlot()] = environment
	for _, link := range links {
		to[r.t.ChannelSlot(link)] = 0
	}
	c.Emit(label, to)
}

func (r *asyncRules) crash(c *Cursor, position int, from Vector) bool {
	if e := r.environment(from); e.Used.Crash < r.setting.Faults.Crash && e.Health[position] != kernel.Crashed {
		r.empty(c, &r.nodes[position].crashed, r.strike(c, from, strikeCrash, position),
			r.t.sys.Instance().Network.In(position))
	}
	return false
}

type partition struct {
	label   *Label
	severed []int
}

// listPartitions asks the kernel, in a state whose nodes have all crashed, so that nothing else is enabled.
func (r *asyncRules) listPartitions() (partitions []partition) {
	dead := &kernel.State{
		Nodes: make([]kernel.Value, r.t.nodes), Health: slices.Repeat([]kernel.Health{kernel.Crashed}, r.t.nodes),
		Channels: make([][]kernel.Value, len(r.links)),
	}
	for step, err := range r.t.sys.Successors(dead) {
		partitions = append(partitions, partition{&Label{Action: &step.Action}, must(step, err).State.Severed})
	}
	return partitions
}

func (r *asyncRules) canPartition(e *Environment) bool {
	return e.Used.Partition < r.setting.Faults.Partition && len(e.Severed) == 0
}

func (r *asyncRules) partition(c *Cursor, _ int, from Vector) bool {
	if r.canPartition(r.environment(from)) {
		for i, p := range r.partitions() {
			r.empty(c, p.label, r.strike(c, from, strikePartition, i), p.severed)
		}
	}
	return false
}

func (r *asyncRules) healing(c *Cursor, _ int, from Vector) bool {
	if len(r.environment(from).Severed) > 0 {
		r.empty(c, &r.heal, r.strike(c, from, strikeHeal, 0), nil)
	}
	return false
}
