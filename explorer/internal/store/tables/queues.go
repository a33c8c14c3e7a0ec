package tables

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// channel lists the messages in a queue, and the distinct ones that can be taken next.
type channel struct{ messages, heads []uint32 }

// The changes to a queue.
const (
	editPost = iota
	editRemove
	editDuplicate
	edits
)

// overfull is the queue that would pass the bound.
const overfull = math.MaxUint32

// Channel returns the numbers of the messages in a queue, in its order. Do not change them.
func (t *Tables) Channel(link int, number uint32) []uint32 { return t.channel(link, number).messages }

// Heads returns those of a queue's messages that can be taken next.
func (t *Tables) Heads(link int, number uint32) []uint32 { return t.channel(link, number).heads }

func (t *Tables) channel(link int, number uint32) *channel {
	return t.entry(t.ChannelSlot(link), number).value.(*channel)
}

// Message returns a message. Each link numbers its own.
func (t *Tables) Message(link int, number uint32) lts.Value {
	return t.slots[t.ChannelSlot(link)].messages.at(number)
}

// InternMessage returns the number of a message on a link.
func (c *Evaluator) InternMessage(link int, value lts.Value) uint32 {
	return c.t.slots[c.t.ChannelSlot(link)].messages.intern(c, value, func() (lts.Value, int) { return value, sizeOf(value) })
}

// InternChannel returns the number of a queue with these messages, which it sorts by value if queues are unordered.
func (c *Evaluator) InternChannel(link int, messages []uint32) uint32 {
	if c.t.rules.Unordered {
		slices.SortFunc(messages, func(a, b uint32) int { return kernel.Compare(c.t.Message(link, a), c.t.Message(link, b)) })
	}
	key := c.key[:0]
	for _, number := range messages {
		key = binary.AppendUvarint(key, uint64(number))
	}
	c.key = key
	return c.t.slots[c.t.ChannelSlot(link)].intern(c, string(key), func() (*entry, int) {
		// A short queue lies beside its entry, since a step reads both.
		together := new(struct {
			entry
			channel
			room [6]uint32
		})
		kept := &together.channel
		kept.messages = slices.Clip(append(together.room[:0], messages...))
		kept.heads = kept.messages[:min(1, len(messages))]
		if c.t.rules.Unordered {
			kept.heads = slices.Clone(slices.Compact(slices.Clone(messages)))
		}
		together.value = kept
		return &together.entry, int(unsafe.Sizeof(*together)) + len(key) + 4*(len(messages)+len(kept.heads))
	})
}

// edit returns the queue that results from a change.
func (c *Evaluator) edit(link int, number, change, message uint32) uint32 {
	slot := &c.t.slots[c.t.ChannelSlot(link)]
	e, key := slot.at(number), message*edits+change
	if next, known := e.next.get(key); known {
		return next
	}
	messages := slices.Clone(e.value.(*channel).messages)
	switch place := slices.Index(messages, message); {
	case change == editRemove:
		messages = slices.Delete(messages, place, place+1)
	case c.t.rules.Merges && place >= 0 && messages[len(messages)-1] == message:
	case c.t.rules.Bound > 0 && len(messages) >= c.t.rules.Bound:
		return slot.remember(c, &e.next, key, overfull)
	case change == editDuplicate:
		messages = slices.Insert(messages, place, message)
	default:
		messages = append(messages, message)
	}
	return slot.remember(c, &e.next, key, c.InternChannel(link, messages))
}

// Append returns the queue that results from posting to one all the messages of another. There must be no bound.
func (c *Evaluator) Append(slot int, channel, added uint32) uint32 {
	link := slot - c.t.ChannelSlot(0)
	for _, message := range c.t.Channel(link, added) {
		channel = c.edit(link, channel, editPost, message)
	}
	return channel
}
