package sweep

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

// cell is one node after one step: the number of its local state, what it sends next, and what the step did.
//
// On a ring the middle bits are the numbers of the messages that go ahead (clockwise) and behind, so that masking a
// cell and its neighbours gives the key of its next step. Elsewhere they are an index into automaton.sends.
type cell uint64

const (
	localMask   cell = 1<<aheadShift - 1
	messageBits      = 18
	aheadShift       = 20
	behindShift      = aheadShift + messageBits
	aheadMask   cell = (1<<messageBits - 1) << aheadShift
	behindMask  cell = aheadMask << messageBits

	busy    cell = 1 << 56 // The node sent something or changed.
	visible cell = 1 << 57 // A view changed that some claim watches in every state.
	illegal cell = 1 << 58 // The change violates a claim.
	beyond  cell = 1 << 59 // The new state breaks a bound.
	// sentShift places the number of messages that a node of a ring sent in the step.
	sentShift = 62

	// continued marks a key that extends one for the earlier ports of an inbox.
	continued = 1 << 63
)

func (c cell) local() int { return int(c & localMask) }
func (c cell) sends() int { return int(uint32(c >> aheadShift)) }

// capacity is how much one worker's tables may hold before they are dropped. Local states and messages are
// numbered in 16 bits.
type capacity struct{ locals, messages, entries int }

// usualCapacity comes to about 800 MiB on rings whose tables keep filling, with the garbage of dropped ones.
var usualCapacity = capacity{locals: 1 << 16, messages: 1<<16 - 1, entries: 1 << 19}

// The tables give up on an instance by panicking, as the user's code may, so that their loops test for no errors.
var (
	errFull    = errors.New("the tables are full")
	errTooLong = errors.New("the run is too long to keep")
	errCoin    = errors.New("the algorithm flips a coin")
)

// shape is what the tables need to know of a node's ports.
type shape struct {
	in, out int32
	// onRing selects the ring's form of cell, and clockwise is then the port that leads ahead.
	onRing    bool
	clockwise int8
}

// local is a state of a node of some shape.
type local struct {
	state kernel.Value
	shape shape
}

// facts are what follows from a local state alone.
type facts struct {
	local
	cell cell
	// sent counts the messages that it sends, and kinds has a bit for the kind of each.
	sent  int
	kinds uint64
	// bound indexes the first bound that it breaks, if its cell says that there is one.
	bound int
}

// automaton is the algorithm as a table of transitions, filled on demand. Local states and messages are hash-consed, so
// equal numbers mean equal values, and every entry is the result of a real call. Number 0 is no state, and no message.
type automaton struct {
	plan    *spec.Plan
	knows   model.Knowledge
	calls   *syncrun.Caller
	rules   *claimsByKind
	room    capacity
	watched *conditionCache
	final   *conditionCache

	locals         []facts
	localNumbers   map[local]int
	messages       []kernel.Value
	messageNumbers map[kernel.Value]uint16
	sends          []uint16
	steps          table
	// learned logs the steps for recheck: for each, the local states before and after, and then the messages by port.
	learned   []uint16
	decisions []*kernel.Decision

	// kinds names the bits of messageKinds, which is by message.
	kinds        []string
	messageKinds []uint64

	coins  kernel.Coins
	inbox  []kernel.Value
	misses uint64
	full   bool
}

func newAutomaton(plan *spec.Plan, calls *syncrun.Caller, rules *claimsByKind, n int, room capacity) *automaton {
	a := &automaton{
		plan: plan, knows: plan.Program.Signature().Knows, calls: calls, rules: rules, room: room, steps: newTable(),
		decisions: plan.Decisions(), locals: make([]facts, 1), localNumbers: map[local]int{},
		messages: make([]kernel.Value, 1), messageKinds: make([]uint64, 1), messageNumbers: map[kernel.Value]uint16{},
	}
	a.watched, a.final = newConditionCache(a, rules.watched, n), newConditionCache(a, rules.final, n)
	return a
}

// reserve gives up if something of which there are so many already has no room.
func (a *automaton) reserve(held, most int) {
	if held >= most {
		a.full = true
		panic(errFull)
	}
}

func (a *automaton) refuseCoins() {
	if len(a.coins.Flipped()) > 0 {
		panic(errCoin)
	}
}

// start returns a node's first cell.
func (a *automaton) start(instance *model.Instance, position int, s shape) cell {
	a.coins = kernel.Coins{}
	state := a.calls.Start(instance, position, &a.coins)
	a.refuseCoins()
	if !a.knows.Has(model.KnowsNeighbourUIDs) { // The wiring remembers the result, but not the instance to recheck it on.
		a.calls.Agree("Start", a.calls.Start(instance, position, &a.coins) == state)
	}
	return a.intern(local{state, s})
}

// intern changes no table until the user's code has returned, so that a panic leaves them whole.
func (a *automaton) intern(l local) cell {
	if number, known := a.localNumbers[l]; known {
		return a.locals[number].cell
	}
	number := len(a.locals)
	a.reserve(number, a.room.locals)
	a.reserve(len(a.sends), 16*a.room.locals)
	f := facts{local: l, cell: cell(number)}
	class := 0
	if f.bound = slices.IndexFunc(a.plan.Bounds, func(b kernel.Bound) bool { return !b.Within(l.state) }); f.bound >= 0 {
		f.cell |= beyond
	} else {
		a.addSends(&f)
		class = a.watched.classify(l.state)
	}
	a.locals, a.localNumbers[l] = append(a.locals, f), number
	a.watched.addLocal(class)
	a.final.addLocal(0)
	return f.cell
}

func (a *automaton) addSends(f *facts) {
	if !f.shape.onRing {
		f.cell |= cell(len(a.sends)) << aheadShift
	}
	for port := range int(f.shape.out) {
		message := a.internMessage(a.calls.Send(f.state, port))
		f.sent, f.kinds = f.sent+int(min(message, 1)), f.kinds|a.messageKinds[message]
		switch {
		case !f.shape.onRing:
			a.sends = append(a.sends, message)
		case port == int(f.shape.clockwise):
			f.cell |= cell(message) << aheadShift
		default:
			f.cell |= cell(message) << behindShift
		}
	}
}

func (a *automaton) internMessage(message kernel.Value) uint16 {
	if message == nil {
		return 0
	}
	number, known := a.messageNumbers[message]
	if known {
		return number
	}
	a.reserve(len(a.messages), a.room.messages)
	var kindBit uint64
	if a.plan.KindOf != nil {
		kind := a.plan.KindOf(message)
		if !slices.Contains(a.kinds, kind) {
			a.reserve(len(a.kinds), 64)
			a.kinds = append(a.kinds, kind)
		}
		kindBit = 1 << slices.Index(a.kinds, kind)
	}
	number = uint16(len(a.messages))
	a.messages, a.messageKinds, a.messageNumbers[message] = append(a.messages, message), append(a.messageKinds, kindBit), number
	return number
}

// learn calls the algorithm for a step that is not in the table, with the messages by port, and stores it under a key.
func (a *automaton) learn(key uint64, from cell, messages ...uint16) cell {
	// That leaves the numbers of the parts of long keys far below the limit of a local state's.
	a.reserve(a.steps.count, a.room.entries)
	a.misses++
	a.inbox, a.coins = a.inbox[:0], kernel.Coins{}
	for _, message := range messages {
		a.inbox = append(a.inbox, a.messages[message])
	}
	before := a.locals[from.local()]
	state := a.calls.Step(before.state, a.inbox, &a.coins)
	a.refuseCoins()
	to := before.cell
	if state != before.state {
		if kernel.Revoke(a.decisions, nil, 0, before.state, state) != nil {
			panic(job.ErrRevokes)
		}
		to = a.intern(local{state, before.shape}) | busy
		if to&beyond == 0 && a.watched.classOf[to.local()] != a.watched.classOf[from.local()] {
			to |= visible
		}
		if to&beyond == 0 {
			forbidden := a.forbidding(from, to)
			if a.calls.Agree("a property's check", a.forbidding(from, to) == forbidden); forbidden != 0 {
				to |= illegal
			}
		}
	}
	if before.sent > 0 {
		to |= busy | cell(min(before.sent, 2))<<sentShift
	}
	a.steps.put(key, uint64(to))
	a.learned = append(append(a.learned, uint16(from), uint16(to)), messages...)
	return to
}

// forbidding returns the claims that a node's step violates.
func (a *automaton) forbidding(from, to cell) (claims claimSet) {
	for rest := a.rules.steps; rest != 0; rest &= rest - 1 {
		claim := rest.first()
		change := a.plan.Claims[claim].Change
		view := func(c cell) kernel.Value { return a.calls.View(change.View, a.locals[c.local()].state) }
		if a.calls.Change(change, view(from), view(to)) != nil {
			claims |= 1 << claim
		}
	}
	return claims
}
