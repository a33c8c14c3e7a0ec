package tables

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// slot holds the values of one slot of the vector.
type slot struct {
	interner[*entry]
	// messages are those seen on a channel's link.
	messages interner[*message]
}

// entry is an interned value, with what has been memoised about it.
type entry struct {
	// value is a node's state, a shared value, an *Environment or a *channel.
	value kernel.Value
	// next is the rules' memo of what follows from the value.
	next row
	// facts holds, for a node's state, its timer, its bound and its views; changes holds the claim that a change to
	// another state breaks.
	facts, changes row
}

const entrySize = int(unsafe.Sizeof(entry{}))

// The keys of entry.facts. Each condition has one, from factViews on.
const (
	factTimer = iota
	factBound
	factViews
)

// Environment is the part of a state that only faults and the environment change, as in kernel.State.
type Environment struct {
	Health  []kernel.Health
	Severed []int
	Used    model.Faults
	Revoked []kernel.Revoked
}

// channel lists the messages in flight, and the distinct ones that can be delivered next.
type channel struct{ messages, heads []uint32 }

// message is a message on one link, with the actions on it.
type message struct {
	value                    kernel.Value
	deliver, lose, duplicate kernel.Action
	lost, duplicated         Label
}

func (t *Tables) entry(slot int, number uint32) *entry { return t.slots[slot].at(number) }

// Count returns how many values a slot has so far.
func (t *Tables) Count(slot int) int { return int(t.slots[slot].length.Load()) }

// Value returns a node's state, or the shared value.
func (t *Tables) Value(slot int, number uint32) kernel.Value { return t.entry(slot, number).value }

// Environment returns a value of the environment's slot. Do not change it.
func (t *Tables) Environment(number uint32) *Environment {
	return t.entry(t.EnvironmentSlot(), number).value.(*Environment)
}

// Channel returns the numbers of the messages in a channel, in the kernel's order. Do not change them.
func (t *Tables) Channel(link int, number uint32) []uint32 {
	return t.entry(t.ChannelSlot(link), number).value.(*channel).messages
}

// Message returns a message. Each link numbers its own.
func (t *Tables) Message(link int, number uint32) kernel.Value { return t.message(link, number).value }

func (t *Tables) message(link int, number uint32) *message {
	return t.slots[t.ChannelSlot(link)].messages.at(number)
}

// Intern returns the number of a node's state, or of the shared value.
func (c *Cursor) Intern(slot int, value kernel.Value) uint32 {
	return c.t.slots[slot].intern(c, value, func() (*entry, int) { return &entry{value: value}, entrySize + sizeOf(value) })
}

// sizeOf estimates the memory behind a value. A new value usually adds a cell or two to one of its collections.
func sizeOf(value kernel.Value) int {
	if value == nil {
		return 0
	}
	const cells = 128
	return int(reflect.TypeOf(value).Size()) + textBytes(reflect.ValueOf(value)) + cells
}

// textBytes adds up the strings in a value, outside its collections.
func textBytes(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += textBytes(v.Field(i))
		}
	case reflect.Array:
		for i := range v.Len() {
			bytes += textBytes(v.Index(i))
		}
	default:
	}
	return bytes
}

// InternEnvironment returns the number of an environment, and keeps its slices.
func (c *Cursor) InternEnvironment(e Environment) uint32 {
	key := c.key[:0]
	for _, health := range e.Health {
		key = append(key, byte(health))
	}
	for _, number := range [...]int{e.Used.Loss, e.Used.Dup, e.Used.Crash, e.Used.Restart, e.Used.Partition} {
		key = binary.AppendUvarint(key, uint64(number))
	}
	for _, link := range e.Severed {
		key = binary.AppendUvarint(key, uint64(link))
	}
	c.key = key
	var whole kernel.Value = string(key)
	for _, revoked := range e.Revoked {
		whole = [2]kernel.Value{whole, revoked}
	}
	return c.t.slots[c.t.EnvironmentSlot()].intern(c, whole, func() (*entry, int) {
		kept := e
		return &entry{value: &kept}, entrySize + int(unsafe.Sizeof(e)) + 9*len(key)
	})
}

// InternMessage returns the number of a message on a link.
func (c *Cursor) InternMessage(link int, value kernel.Value) uint32 {
	return c.t.slots[c.t.ChannelSlot(link)].messages.intern(c, value, func() (*message, int) {
		to := c.t.sys.Instance().Network.Link(link).To
		m := &message{
			value:     value,
			deliver:   kernel.Action{Verb: kernel.Deliver, Link: link, Message: value, Node: to},
			lose:      kernel.Action{Verb: kernel.Lose, Link: link, Message: value},
			duplicate: kernel.Action{Verb: kernel.Duplicate, Link: link, Message: value},
		}
		m.lost.Action, m.duplicated.Action = &m.lose, &m.duplicate
		return m, int(unsafe.Sizeof(*m)) + sizeOf(value)
	})
}

// InternChannel returns the number of a channel with these messages, which must ascend by value if it is unordered.
func (c *Cursor) InternChannel(link int, messages []uint32) uint32 {
	key := c.key[:0]
	for _, number := range messages {
		key = binary.AppendUvarint(key, uint64(number))
	}
	c.key = key
	return c.t.slots[c.t.ChannelSlot(link)].intern(c, string(key), func() (*entry, int) {
		kept := &channel{messages: slices.Clone(messages)}
		kept.heads = kept.messages[:min(1, len(messages))]
		if c.t.sys.Setting().Channels == model.Unordered {
			kept.heads = slices.Clone(slices.Compact(slices.Clone(messages)))
		}
		return &entry{value: kept}, entrySize + int(unsafe.Sizeof(*kept)) + len(key) + 4*(len(messages)+len(kept.heads))
	})
}

// Vector interns a state into a vector of the right width.
func (c *Cursor) Vector(s *kernel.State, into Vector) {
	t := c.t
	for position, local := range s.Nodes {
		into[position] = c.Intern(position, local)
	}
	into[t.EnvironmentSlot()] = c.InternEnvironment(Environment{Health: s.Health, Severed: s.Severed, Used: s.Used, Revoked: s.Revoked})
	into[t.SharedSlot()] = c.Intern(t.SharedSlot(), s.Shared)
	for link, messages := range s.Channels {
		numbers := make([]uint32, len(messages))
		for i, m := range messages {
			numbers[i] = c.InternMessage(link, m)
		}
		into[t.ChannelSlot(link)] = c.InternChannel(link, numbers)
	}
}

// State returns the state that a vector stands for.
func (t *Tables) State(v Vector) *kernel.State {
	e := t.Environment(v[t.EnvironmentSlot()])
	s := &kernel.State{
		Nodes: make([]kernel.Value, t.nodes), Shared: t.Value(t.SharedSlot(), v[t.SharedSlot()]),
		Health: e.Health, Severed: e.Severed, Used: e.Used, Revoked: e.Revoked,
	}
	for position := range s.Nodes {
		s.Nodes[position] = t.Value(position, v[position])
	}
	for link := range t.Links() {
		s.Channels = append(s.Channels, t.messages(link, v[t.ChannelSlot(link)]))
	}
	return s
}

func (t *Tables) messages(link int, number uint32) (values []kernel.Value) {
	for _, m := range t.Channel(link, number) {
		values = append(values, t.Message(link, m))
	}
	return values
}

// Compare orders two vectors by their values, the same way in every process. Fewer faults come first.
func (t *Tables) Compare(a, b Vector) int {
	environment := t.EnvironmentSlot()
	if order := t.CompareSlot(environment, a[environment], b[environment]); order != 0 {
		return order
	}
	for slot := range a {
		if a[slot] != b[slot] {
			return t.CompareSlot(slot, a[slot], b[slot])
		}
	}
	return 0
}

// CompareSlot orders two values of one slot.
func (t *Tables) CompareSlot(slot int, a, b uint32) int {
	switch link := slot - t.ChannelSlot(0); {
	case a == b:
		return 0
	case link >= 0:
		return slices.CompareFunc(t.Channel(link, a), t.Channel(link, b), func(x, y uint32) int {
			return kernel.Compare(t.Message(link, x), t.Message(link, y))
		})
	case slot == t.EnvironmentSlot():
		x, y := t.Environment(a), t.Environment(b)
		return cmp.Or(cmp.Compare(x.Used.Total(), y.Used.Total()), kernel.Compare(x.Used, y.Used),
			slices.Compare(x.Health, y.Health), slices.Compare(x.Severed, y.Severed),
			slices.CompareFunc(x.Revoked, y.Revoked, kernel.CompareRevoked))
	default:
		return kernel.Compare(t.Value(slot, a), t.Value(slot, b))
	}
}
