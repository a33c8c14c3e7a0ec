package object

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// trigger is what starts a step.
type trigger struct {
	verb    kernel.Verb
	from    model.NodeID
	message kernel.Frozen
	// name and index give an event, by its place among all that are declared.
	name  string
	index int
}

// input is a trigger, of which a node keeps one copy.
type input struct {
	trigger
	// thaw returns the message, for an object to keep.
	thaw func() any
}

// history is the steps of one object from its construction, the last first.
type history struct {
	before *history
	*input
	// answers are the outcomes of the step's coins, and the actor's input.
	answers []int
	length  int
}

func (h *history) then(in *input, answers []int) *history {
	next := &history{before: h, input: in, answers: answers, length: 1}
	if h != nil {
		next.length += h.length
	}
	return next
}

// state is a local state, with the shortest history that is known to lead to it.
type state struct {
	value    State
	encoding []byte
	events   []declared
	history  *history
}

type declared struct {
	Name              string
	Optional, Enabled bool
}

// edge is a step between states. Its history is that of its first run, and ends with the step itself.
type edge struct {
	from, to *state
	history  *history
	effects  []effect
	runs     int
}

func (e *edge) isLoop() bool { return e.to == e.from }

type edgeKey struct {
	from    *state
	input   *input
	answers string
}

// keyOf identifies a history's last step.
func keyOf(from *state, h *history) edgeKey {
	key := edgeKey{from: from, input: h.input}
	if h.answers != nil {
		key.answers = fmt.Sprint(h.answers)
	}
	return key
}

// node is the graph of the steps that one actor has taken.
type node struct {
	*kind
	// identity tells who the actor is, long after its call has ended.
	identity *kernel.Context
	label    string

	mu     sync.Mutex
	states map[[2]string]*state
	edges  map[edgeKey]*edge
	inputs map[trigger]*input
	// idle holds objects to which a step of the search wrote nothing, so that the next from their state needs no replay.
	idle map[*state]*instance
	// latest is the object of the last step outside a search, which is in the state reached. The next such step goes on
	// with it, so that a run which is confirmed or replayed is one of real objects, and rests on no merging.
	latest  *instance
	reached *state
}

// reuseBeyond is the number of edges past which a node uses objects again. A smaller one can afford a replay for each step.
const reuseBeyond = 2000

func (n *node) find(value kernel.Value) *state {
	n.mu.Lock()
	defer n.mu.Unlock()
	s := n.states[value.(State).name()]
	if s == nil {
		fail("%s is given a state that none of its histories has led to", n.label)
	}
	return s
}

func fail(format string, args ...any) { panic(&kernel.ModelError{Cause: fmt.Sprintf(format, args...)}) }

// step takes an input in a state, or in none to start, and passes on its effects.
func (n *node) step(ctx *kernel.Context, value kernel.Value, t trigger) kernel.Value {
	var from *state
	if value != nil {
		if from = n.find(value); from.value.Panic != "" {
			return value
		}
	}
	e, next := n.recall(from, t, ctx.Site.Searching)
	if e == nil {
		e = n.run(ctx, from, next)
	}
	for _, effect := range e.effects {
		if effect.Emits {
			ctx.Emit(effect.Value.Thaw())
		} else {
			ctx.Send(effect.To, effect.Value.Thaw())
		}
	}
	return e.to.value
}

// pending is a step that is yet to be run, after a history. If there is no object that has come by that, it is replayed.
type pending struct {
	*input
	before *history
	object *instance
	// reuse says that the object is worth keeping if the step writes nothing.
	reuse bool
}

// recall returns an edge that has been run often enough, or else what is needed to run it.
func (n *node) recall(from *state, t trigger, searching bool) (*edge, pending) {
	// Engines repeat calls to catch an impure function. Replays and the audit do that too, so few repeats need be real.
	const firstEdges, firstRuns = 32, 8
	n.mu.Lock()
	defer n.mu.Unlock()
	next := pending{input: n.intern(t)}
	switch e := n.edges[edgeKey{from: from, input: next.input}]; {
	case searching && e != nil && (e.runs >= firstRuns || len(n.edges) > firstEdges):
		return e, next
	case from == nil:
		return nil, next
	case searching:
		next.object, next.reuse = n.idle[from], len(n.edges) > reuseBeyond
		delete(n.idle, from)
	case n.reached == from:
		next.object, n.latest = n.latest, nil
	}
	if next.before = from.history; next.object != nil {
		next.before = next.object.history
	}
	return nil, next
}

func (n *node) intern(t trigger) *input {
	in := n.inputs[t]
	if in == nil {
		in = &input{trigger: t}
		if n.inputs[t] = in; t.verb == kernel.Deliver {
			in.thaw = t.message.Copier()
		}
	}
	return in
}

// run takes a step for real, and compares it with what is known.
func (n *node) run(ctx *kernel.Context, from *state, next pending) *edge {
	defer n.serialise()()
	goroutines, object := goroutinesCreated(), next.object
	if object == nil {
		object = n.rebuild(next.before, from, next.reuse)
	}
	object.take(next.input, nil, ctx)
	h, got, idle := object.history, outcome{effects: object.effects}, object.unchanged()
	if idle {
		got.encoding = from.encoding
	} else {
		got = object.observe(true)
	}
	if goroutinesCreated() > goroutines {
		n.probeGoroutines(h)
	}
	e, isNew, conflict := n.record(from, h, got)
	if conflict != nil {
		n.diagnose(conflict, h, e.to, got)
	} else if isNew && next.verb == kernel.Deliver {
		idle = n.compareEmptied(e, object, idle)
	}
	if idle {
		object.history = next.before
		n.keep(from, object)
	} else if !ctx.Site.Searching && got.panicked == "" && object.isIn(e.to) { // View may have changed it, as by counting calls.
		n.mu.Lock()
		defer n.mu.Unlock()
		n.latest, n.reached = object, e.to
	}
	return e
}

// keep holds an idle object for the next step from its state. It lets all the others go when they take too much room.
func (n *node) keep(s *state, object *instance) {
	const mostEncodedBytes, overhead = 4 << 20, 128
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.idle)*(len(s.encoding)+overhead) > mostEncodedBytes {
		clear(n.idle)
	}
	n.idle[s] = object
}

// record adds a step to the graph. If the graph says otherwise, it also returns the history from which it has that.
func (n *node) record(from *state, h *history, got outcome) (e *edge, isNew bool, conflict *history) {
	key, value := keyOf(from, h), State{View: got.view}
	if got.panicked == "" && got.whole {
		value.digest = digest(got.encoding)
	} else {
		value = from.value
		value.Panic = got.panicked
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if e = n.edges[key]; e != nil {
		if e.runs++; !got.agrees(e) {
			conflict = e.history
		}
		return e, false, conflict
	}
	e = &edge{from: from, to: n.states[value.name()], history: h, effects: got.effects, runs: 1}
	switch {
	case e.to == nil:
		e.to = &state{value: value, encoding: got.encoding, events: got.events, history: h}
		n.states[value.name()] = e.to
	case !got.agrees(e):
		return e, false, e.to.history
	case h.length < e.to.history.length:
		e.to.history = h
	}
	n.edges[key] = e
	return e, true, nil
}

// digest only names a state: states that have one name are compared in full.
func digest(encoding []byte) string {
	sum := sha256.Sum256(encoding)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10])[:14])
}

// rebuild replays a history, and makes sure that it leads where it did before. It may also take a snapshot of the object.
func (n *node) rebuild(h *history, to *state, snapshot bool) *instance {
	object := n.reach(h)
	if h != nil && (object.panicked != "" || !object.read(to, snapshot)) {
		n.diagnose(h, h, to, object.observe(true))
	}
	return object
}

// compareEmptied makes sure that nothing is lost when a message's empty slices arrive as nil. It uses the edge's object
// if that is idle, and reports whether it still is.
func (n *node) compareEmptied(e *edge, object *instance, idle bool) bool {
	h := e.history
	message, at := h.message.ThawEmptied()
	if at == "" {
		return idle
	} else if !idle {
		object = n.rebuild(h.before, e.from, false)
	}
	object.take(&input{h.trigger, func() any { return message }}, h.answers, nil)
	if object.unchanged() && slices.Equal(object.effects, e.effects) {
		return true
	}
	other := object.observe(true)
	if other.panicked != e.to.value.Panic || !slices.Equal(other.effects, e.effects) || !slices.Equal(other.events, e.to.events) {
		fail("%s tells a nil slice from an empty one in %s, and those are one message: send the bytes of its encoding instead", n.label, at)
	}
	return false
}

// serialise keeps a role's first replays apart. That is when most use of a global variable comes to light, and two
// goroutines at one global map would end the process before it could be named.
func (k *kind) serialise() (release func()) {
	const serialReplays = 1000
	if k.replays.Add(1) > serialReplays {
		return func() {}
	}
	k.serial.Lock()
	return k.serial.Unlock
}
