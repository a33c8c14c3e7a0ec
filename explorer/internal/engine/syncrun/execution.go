package syncrun

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// execution is the current state of a run. A round visits only the nodes that are due: the others are known to stay
// as they are while nothing arrives.
type execution struct {
	calls    *Caller
	instance *model.Instance
	draw     func() *kernel.Coins // Nil if coins are not expected.
	coins    *kernel.Coins
	flipped  bool

	rounds int
	nodes  []kernel.Value
	// changes lists what the last step changed, by ascending position. The start changes every node from nil.
	changes []change
	// wire holds by link the messages of the last round, and loaded the links that had one.
	wire   []kernel.Value
	loaded []int

	// A [Follower] sets only the fields above, and these: the whole state, and whether the last step was a restart.
	sys      *kernel.System
	whole    *kernel.State
	restarts bool

	// resting holds, by position, the last state that was seen to send nothing, and to stay as it is when nothing
	// arrives. A node that only relays returns to it again and again.
	resting []kernel.Value

	due, spare   []int
	isDue, moved []bool
	inbox        []kernel.Value
}

type change struct {
	position int
	before   kernel.Value
	// rests says that the new state is the resting one.
	rests bool
}

func start(calls *Caller, instance *model.Instance, draw func() *kernel.Coins) *execution {
	n := instance.Network.Size()
	e := &execution{
		calls: calls, instance: instance, draw: draw, coins: new(kernel.Coins),
		nodes: make([]kernel.Value, n), changes: make([]change, n), wire: make([]kernel.Value, len(instance.Network.Links())),
		due: make([]int, n), spare: make([]int, 0, n), isDue: make([]bool, n), moved: make([]bool, n),
		resting: make([]kernel.Value, n),
	}
	e.drawCoins()
	for position := range n {
		e.nodes[position] = calls.Start(instance, position, e.coins)
		e.changes[position].position, e.due[position], e.isDue[position] = position, position, true
	}
	e.flipped = len(e.coins.Flipped()) > 0
	return e
}

func (e *execution) drawCoins() {
	if e.draw == nil {
		return
	}
	if e.coins = e.draw(); e.coins == nil {
		e.coins = new(kernel.Coins)
	}
}

func (e *execution) wake(position int) {
	if !e.isDue[position] {
		e.isDue[position], e.due = true, append(e.due, position)
	}
}

// send begins a round, and reports whether the run has ended instead.
func (e *execution) send() (ended bool) {
	net := e.instance.Network
	links := net.Links()
	for _, c := range e.changes {
		e.moved[c.position] = true
	}
	e.loaded = slices.DeleteFunc(e.loaded, func(link int) bool { return e.moved[links[link].From] })
	for _, c := range e.changes {
		e.moved[c.position] = false
		for port, link := range net.Out(c.position) {
			if c.rests {
				e.wire[link] = nil
			} else if e.wire[link] = e.calls.Send(e.nodes[c.position], port); e.wire[link] != nil {
				e.loaded = append(e.loaded, link)
			}
		}
	}
	for _, link := range e.loaded {
		e.wake(links[link].To)
	}
	return len(e.loaded) == 0 && !slices.ContainsFunc(e.due, e.mayChange)
}

func (e *execution) mayChange(position int) bool {
	e.collect(position)
	for coins := range kernel.AllCoins() {
		if e.calls.Step(e.nodes[position], e.inbox, coins) != e.nodes[position] {
			return true
		}
	}
	return false
}

// collect fills the inbox, and reports whether anything arrived.
func (e *execution) collect(position int) (arrived bool) {
	e.inbox = e.inbox[:0]
	for _, link := range e.instance.Network.In(position) {
		e.inbox, arrived = append(e.inbox, e.wire[link]), arrived || e.wire[link] != nil
	}
	return arrived
}

// step finishes the round that send began. Nodes flip their coins in the order of their positions, as in kernel.
func (e *execution) step() {
	e.drawCoins()
	stepping := e.due
	e.due, e.spare, e.changes = e.spare[:0], stepping, e.changes[:0]
	slices.Sort(stepping)
	for _, position := range stepping {
		arrived, flips, before := e.collect(position), len(e.coins.Flipped()), e.nodes[position]
		after := e.calls.Step(before, e.inbox, e.coins)
		changed, flipped := after != before, len(e.coins.Flipped()) > flips
		rests := after == e.resting[position]
		switch {
		case changed:
			if rests {
				after = e.resting[position]
			}
			e.nodes[position], e.changes = after, append(e.changes, change{position, before, rests})
		case !arrived && !flipped && e.silent(position):
			e.resting[position] = before
		}
		e.flipped = e.flipped || flipped
		if e.isDue[position] = !rests && (arrived || changed || flipped); e.isDue[position] {
			e.due = append(e.due, position)
		}
	}
	e.rounds++
}

func (e *execution) silent(position int) bool {
	return !slices.ContainsFunc(e.instance.Network.Out(position), func(link int) bool { return e.wire[link] != nil })
}

// takeBack returns to the state before the last round. The execution cannot go on from there.
func (e *execution) takeBack() {
	for _, c := range e.changes {
		e.nodes[c.position] = c.before
	}
	e.rounds--
}

// beyond names the first bound that the last step broke, or returns "".
func (e *execution) beyond(bounds []kernel.Bound) string {
	for _, bound := range bounds {
		if slices.ContainsFunc(e.changes, func(c change) bool { return !bound.Within(e.nodes[c.position]) }) {
			return bound.Name
		}
	}
	return ""
}

// state returns a copy of the global state.
func (e *execution) state() *kernel.State {
	if e.whole != nil {
		return e.whole
	}
	return kernel.Healthy(slices.Clone(e.nodes))
}
