package tables

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// slot holds the values of one slot of the vector.
type slot struct {
	interner[*entry]
	// messages are those seen on a channel's link.
	messages interner[lts.Value]
	// handlers counts those that keep their memo in the slot's values.
	handlers uint32
}

// entry is an interned value, with what has been memoised about it.
type entry struct {
	// value is a node's state, a shared value, an lts.Control or a *channel.
	value kernel.Value
	// next is the rules' memo of what follows from the value.
	next row
	// facts holds, for a node's state, its guards, its bound and its views; changes holds the claim that a change to
	// another state breaks.
	facts, changes row
}

const entrySize = int(unsafe.Sizeof(entry{}))

// The kinds of key in entry.facts. Each handler with a guard has one, and each condition.
const (
	factBound = iota
	factReady
	factView
	factKinds
)

func (t *Tables) entry(slot int, number uint32) *entry { return t.slots[slot].at(number) }

// Count returns how many values a slot has so far.
func (t *Tables) Count(slot int) int {
	if t.isCompact(slot) {
		return t.compact.count()
	}
	return int(t.slots[slot].length.Load())
}

func (t *Tables) isCompact(slot int) bool { return slot == t.SharedSlot() && t.compact != nil }

// Value returns a node's state, or the shared value.
func (t *Tables) Value(slot int, number uint32) kernel.Value {
	if t.isCompact(slot) {
		return t.compact.at(number)
	}
	return t.entry(slot, number).value
}

// shared returns a shared value. The groups and the claims each ask for those of one chunk of states in turn.
func (c *Evaluator) shared(number uint32) kernel.Value {
	if c.t.compact == nil || number < wholeValues {
		return c.t.Value(c.t.SharedSlot(), number)
	}
	if c.decoded == nil {
		c.decoded = new(decodedValues)
	}
	known := &c.decoded[number%uint32(len(c.decoded))]
	if known.number != number {
		known.number, known.value = number, c.t.compact.at(number)
	}
	return known.value
}

type decodedValues [1 << 12]struct {
	number uint32
	value  kernel.Value
}

// Control returns a value of the control cell.
func (t *Tables) Control(number uint32) lts.Control {
	if number == 0 {
		return t.rules.Control
	}
	return t.Value(t.ControlSlot(), number).(lts.Control)
}

// conditionsOf returns what a state's control cell says to those who judge it.
func (t *Tables) conditionsOf(v Vector) *kernel.Conditions {
	return &t.Value(t.ControlSlot(), v[t.ControlSlot()]).(*kernel.Control).Conditions
}

// Intern returns the number of a node's state, or of the shared value.
func (c *Evaluator) Intern(slot int, value kernel.Value) uint32 {
	if c.t.isCompact(slot) {
		return c.t.compact.intern(c, nil, []kernel.Value{value})[0]
	}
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

// InternControl returns the number of a value of the control cell.
func (c *Evaluator) InternControl(control lts.Control) uint32 {
	return c.t.slots[c.t.ControlSlot()].intern(c, control, func() (*entry, int) {
		const size = 256
		return &entry{value: control}, entrySize + size + 2*c.t.nodes + 4*c.t.Links()
	})
}

// State returns the state that a vector stands for.
func (t *Tables) State(v Vector) *kernel.State {
	s := &kernel.State{
		Nodes: make([]kernel.Value, t.nodes), Shared: t.Value(t.SharedSlot(), v[t.SharedSlot()]),
		Conditions: *t.conditionsOf(v),
	}
	for position := range s.Nodes {
		s.Nodes[position] = t.Value(position, v[position])
	}
	for link := range t.Links() {
		s.Channels = append(s.Channels, t.Messages(link, v[t.ChannelSlot(link)]))
	}
	return s
}

// Messages returns those in a queue.
func (t *Tables) Messages(link int, number uint32) (values []kernel.Value) {
	for _, m := range t.Channel(link, number) {
		values = append(values, t.Message(link, m))
	}
	return values
}

// Compare orders two vectors by their values, the same way in every process. Fewer faults come first.
func (t *Tables) Compare(a, b Vector) int {
	control := t.ControlSlot()
	if order := t.CompareSlot(control, a[control], b[control]); order != 0 {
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
	case slot == t.ControlSlot():
		return t.Control(a).Compare(t.Control(b))
	default:
		return kernel.Compare(t.Value(slot, a), t.Value(slot, b))
	}
}
