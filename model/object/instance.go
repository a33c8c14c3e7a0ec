package object

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/internal/deep"
	"github.com/recount-checker/recount/model/kernel"
)

// instance is one real object, and the context of all its steps, so a driver may keep that where callbacks find it.
type instance struct {
	_ deep.Omitted
	// Context tells who the actor is.
	model.Context
	node    *node
	actor   model.Actor
	history *history
	// live answers the coins of the step under way. If it is nil, script does.
	live            *kernel.Context
	script, answers []int
	// expected are the effects that the step has had before, which need not be frozen again.
	effects, expected []effect
	// muted says that the step's effects are of no interest.
	muted    bool
	stepping atomic.Bool
	panicked string
	// snapshot, if there is one, is of the object before its latest steps.
	snapshot *deep.Snapshot
}

// effect is a message sent, or an event emitted.
type effect struct {
	Emits bool
	To    model.NodeID
	Value kernel.Frozen
}

// outcome is all that can be told of an object after a step. Only a whole one has the view and the events.
type outcome struct {
	effects  []effect
	panicked string
	encoding []byte
	whole    bool
	view     kernel.Frozen
	events   []declared
}

func (o *outcome) agrees(e *edge) bool {
	return o.panicked == e.to.value.Panic && (o.panicked != "" || slices.Equal(o.effects, e.effects) &&
		slices.Equal(o.encoding, e.to.encoding) && (!o.whole || o.view == e.to.value.View && slices.Equal(o.events, e.to.events)))
}

// reach builds an object by a history, which may be empty, up to any panic.
func (n *node) reach(h *history) *instance {
	object := &instance{Context: n.identity, node: n, history: h, muted: true}
	for _, step := range h.steps() {
		if object.panicked == "" {
			object.take(step.input, step.answers, nil)
		}
	}
	object.muted = false
	return object
}

// replay is reach, but keeps the effects of the last step.
func (n *node) replay(h *history) *instance {
	object := n.reach(h.before)
	if object.panicked == "" {
		object.take(h.input, h.answers, nil)
	}
	object.history = h
	return object
}

// steps lists each prefix of a history, the shortest first.
func (h *history) steps() (steps []*history) {
	if h != nil {
		steps = make([]*history, h.length)
	}
	for ; h != nil; h = h.before {
		steps[h.length-1] = h
	}
	return steps
}

var addresses = regexp.MustCompile(`0x[0-9a-f]{8,}`)

// take makes one step. A panic of the object's is its outcome, unless there is no object yet.
func (o *instance) take(in *input, script []int, live *kernel.Context) {
	o.live, o.script, o.answers, o.effects = live, script, nil, nil
	o.stepping.Store(true)
	panicked := kernel.Panics(func() { o.call(in) })
	if o.stepping.Store(false); !o.muted {
		o.history = o.history.then(in, o.answers)
	}
	if panicked != "" && in.verb == kernel.Start {
		fail("%s", panicked)
	} else if panicked != "" {
		o.panicked, o.effects = addresses.ReplaceAllString(panicked, "0x…"), nil
	}
	// Only the order on each link matters, so an object may range over a map of its peers.
	slices.SortStableFunc(o.effects, func(a, b effect) int { return cmp.Compare(a.To, b.To) })
}

// retake makes the step of an edge.
func (o *instance) retake(e *edge) {
	o.expected = e.effects
	o.take(e.history.input, e.history.answers, nil)
}

func (o *instance) call(in *input) {
	switch in.verb {
	case kernel.Start:
		o.actor = o.node.construct(o)
		o.node.checkPaths(o.actor)
	case kernel.Restart:
		o.actor.(model.Recoverer).Restart(o)
	case kernel.Event:
		events := kernel.ListEvents(o, o.actor.(model.EventSource))
		if in.index >= len(events) || events[in.index].Name != in.name || !events[in.index].Guard {
			panic(errors.New("the event " + in.name + " is not enabled"))
		}
		events[in.index].Fire(o)
	default:
		o.actor.Receive(o, in.from, in.thaw())
	}
}

func (k *kind) checkPaths(actor model.Actor) {
	if k.pathsOnce.Do(func() { k.pathsErr = k.encoder.CheckPaths(actor) }); k.pathsErr != nil {
		fail("role %s: %v", k.name, k.pathsErr)
	}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// encodeInto fills a buffer with the encoding, and takes a snapshot if asked to and if it can.
func (o *instance) encodeInto(buffer *[]byte, snapshot bool) {
	var err error
	if snapshot {
		*buffer, o.snapshot, err = o.node.encoder.Snapshot((*buffer)[:0], o.actor)
	} else {
		*buffer, err = o.node.encoder.Append((*buffer)[:0], o.actor)
	}
	if err != nil {
		fail("%s cannot be a state: its field %v; if no step depends on that, leave it out by its path in spec.Object", o.node.label, err)
	}
}

func (o *instance) encode() []byte {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	o.encodeInto(buffer, false)
	return bytes.Clone(*buffer)
}

// read reports whether the object is in a state, and may take a snapshot on the way.
func (o *instance) read(s *state, snapshot bool) bool {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	o.encodeInto(buffer, snapshot)
	return bytes.Equal(*buffer, s.encoding)
}

func (o *instance) isIn(s *state) bool { return o.read(s, false) }

// unchanged reports whether the steps since the snapshot wrote nothing, not even to a field that is left out.
func (o *instance) unchanged() bool {
	if o.snapshot != nil && (o.panicked != "" || !o.snapshot.Unchanged()) {
		o.snapshot = nil
	}
	return o.snapshot != nil
}

// observe reads the encoding first, since asking for the rest may change the object.
func (o *instance) observe(whole bool) outcome {
	got := outcome{effects: o.effects, panicked: o.panicked, whole: whole}
	if got.panicked != "" {
		return got
	}
	if got.encoding = o.encode(); !whole {
		return got
	}
	if source, has := o.actor.(model.EventSource); has {
		for _, event := range kernel.ListEvents(o, source) {
			got.events = append(got.events, declared{event.Name, event.Optional, event.Guard})
		}
	}
	got.view = o.node.view(o.actor)
	return got
}

// answer gives the outcome of a coin with so many sides.
func (o *instance) answer(sides int, ask func() int) (answer int) {
	if o.live != nil {
		answer = ask()
	} else if next := len(o.answers); next < len(o.script) && o.script[next] < sides {
		answer = o.script[next]
	}
	o.answers = append(o.answers, answer)
	return answer
}

// Choose implements model.Context.
func (o *instance) Choose(n int) int { return o.answer(n, func() int { return o.live.Choose(n) }) }

// Any implements model.Context.
func (o *instance) Any(n int) int { return o.answer(n, func() int { return o.live.Any(n) }) }

// Weighted implements model.Context.
func (o *instance) Weighted(weights ...int) int {
	return o.answer(len(weights), func() int { return o.live.Weighted(weights...) })
}

// Input implements model.Context.
func (o *instance) Input() int { return o.answer(math.MaxInt, func() int { return o.live.Input() }) }

// Send implements model.Context.
func (o *instance) Send(to model.NodeID, message any) { o.add(effect{To: to}, message) }

// Emit implements model.Context.
func (o *instance) Emit(event any) { o.add(effect{Emits: true}, event) }

// SendAll implements model.Context.
func (o *instance) SendAll(to []model.NodeID, message any) {
	for _, one := range to {
		o.Send(one, message)
	}
}

// Broadcast implements model.Context.
func (o *instance) Broadcast(role string, message any) { o.SendAll(o.Members(role), message) }

func (o *instance) add(e effect, value any) {
	if !o.stepping.Load() { // A panic on the object's own goroutine would end the process.
		o.node.strays.Store(true)
	} else if !o.muted {
		if i := slices.IndexFunc(o.expected, func(known effect) bool { return known.To == e.To && known.Value.Is(value) }); i >= 0 {
			e.Value = o.expected[i].Value
		} else {
			e.Value = kernel.Freeze(value)
		}
		o.effects = append(o.effects, e)
	}
}
