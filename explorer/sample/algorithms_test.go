package sample_test

import (
	"errors"
	"math/rand/v2"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// idle does nothing, so that a property can speak of the instance alone.
type idle struct{}

func (idle) Knows() model.Knowledge             { return model.KnowsUID | model.KnowsWeights | model.KnowsRoot }
func (idle) Start(model.Node) bool              { return true }
func (idle) Send(bool, model.Port) (bool, bool) { return false, false }
func (idle) Step(bool, model.Round[bool]) bool  { return true }

func forbidding(class topology.Class, forbidden func(model.Instance) bool) spec.Spec {
	return spec.Sync("idle", idle{}, class, properties.Invariant("allowed",
		properties.Nodes(func(s bool) bool { return s }, func(w properties.World[bool]) error {
			if forbidden(w.Instance()) {
				return errors.New("this instance is forbidden")
			}
			return nil
		})))
}

// ticker sends for three rounds, and adds what next gives it to what it has heard.
type ticker struct{ next func(s ticks) int }

type ticks struct{ Round, Heard, Sum int }

func (ticker) Knows() model.Knowledge                  { return model.KnowsNothing }
func (ticker) Start(model.Node) ticks                  { return ticks{} }
func (ticker) Send(s ticks, _ model.Port) (bool, bool) { return true, s.Round < 3 }

func (a ticker) Step(s ticks, in model.Round[bool]) ticks {
	if s.Round == 3 {
		return s
	}
	for range in.All() {
		s.Heard++
	}
	if a.next != nil {
		s.Sum += a.next(s)
	}
	s.Round++
	return s
}

var impure = spec.Sync("impure", ticker{func(ticks) int { return rand.IntN(2) }}, topology.Rings, properties.Termination())

// racer has every component count to 30. It is caught if one gets there before any other has moved, which a uniform
// schedule does once in n^29 runs.
type racer struct{}

func (racer) Knows() model.Knowledge             { return model.KnowsNothing }
func (racer) StartShared(int, model.Coin) int    { return 0 }
func (racer) Start(model.Node) int               { return 0 }
func (racer) SharedMoves(int, func(string, int)) {}

func (racer) Moves(count, total int, offer func(string, int, int)) {
	if count < 30 {
		offer("count", count+1, total+1)
	}
}

var racerSpec = spec.Machine("racer", racer{}, properties.Invariant("nobody-runs-away",
	properties.NodesAndShared(func(count int) bool { return count == 30 }, func(w properties.World[bool], total int) error {
		if w.Count(true) > 0 && total == 30 {
			return errors.New("one ran away")
		}
		return nil
	})))

// spinner can spin for ever, but only by never taking the way out that is always open.
type spinner struct{ model.NoComponents[int] }

func (spinner) StartShared(int, model.Coin) int { return 0 }

func (spinner) SharedMoves(at int, offer func(string, int)) {
	if at < 2 {
		offer("spin", 1-at)
		offer("leave", 2)
	}
}

// greeter greets its neighbours, and counts their greetings and its own restarts.
type greeter struct{}

type greetings struct{ Missing, Restarts int }

func (greeter) Knows() model.Knowledge { return model.KnowsNothing }

func (greeter) Start(n model.Outbox[string]) greetings {
	n.Broadcast("hello")
	return greetings{Missing: n.InPorts()}
}

func (greeter) Receive(s greetings, _ model.Port, _ string, _ model.Outbox[string]) greetings {
	s.Missing--
	return s
}

func (greeter) Restart(s greetings, _ model.Outbox[string]) greetings {
	s.Restarts++
	return s
}

var greeterSpec = spec.Async("greeter", greeter{}, topology.Rings,
	properties.AtEnd("undisturbed", properties.Nodes(func(s greetings) bool { return s == greetings{} },
		func(w properties.World[bool]) error {
			if w.Count(true) < w.Size() {
				return errors.New("a fault left its mark")
			}
			return nil
		})),
).With(spec.MessageKinds(func(m string) string { return m }, "hello", "farewell")).
	Offer(properties.Sometimes("overwhelmed", properties.Some(func(s greetings) bool { return s.Missing < -5 })))

// scaler sends one message if its UID and its predecessor's add up to a multiple of 3. A third of the nodes of a
// sorted or shuffled ring do.
type scaler struct{}

func (scaler) Knows() model.Knowledge { return model.KnowsUID | model.KnowsNeighbourUIDs }

func (scaler) Start(n model.Node) bool               { return (n.NeighbourUID(0)+n.UID())%3 == 0 }
func (scaler) Send(s bool, _ model.Port) (int, bool) { return 0, s }
func (scaler) Step(bool, model.Round[int]) bool      { return false }
