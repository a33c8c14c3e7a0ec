package live_test

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// parcel has everything that the usual encodings drop.
type parcel struct {
	hops  int8
	note  string
	route model.Seq[model.UID]
	seen  model.Set[[2]bool]
	costs model.Map[string, model.Set[float32]]
}

// courier sends a parcel once round a ring, adding to it at each node.
type courier struct{}

func (courier) Knows() model.Knowledge { return model.KnowsUID | model.KnowsRoot }

func (courier) Start(n model.Outbox[parcel]) parcel {
	if n.IsRoot() {
		costs := model.Map[string, model.Set[float32]]{}.With("a", model.SetOf[float32](0.1, -3))
		n.Send(0, parcel{hops: -128, note: "<\xff\x00é>", costs: costs})
	}
	return parcel{}
}

func (courier) Receive(_ parcel, _ model.Port, p parcel, n model.Outbox[parcel]) parcel {
	p.hops, p.route, p.seen = p.hops+1, p.route.Append(n.UID()), p.seen.With([2]bool{n.IsRoot(), true})
	if !n.IsRoot() {
		n.Send(0, p)
	}
	return p
}

var courierSpec = spec.Async("courier", courier{}, topology.Rings)

// pinger times out three times, and each time has a message go back and forth a few times.
type pinger struct{ timer model.Timer }

type pings struct{ Fired, Heard int }

func (pinger) Knows() model.Knowledge            { return model.KnowsNothing }
func (pinger) Start(model.Outbox[int]) (s pings) { return s }

func (pinger) Receive(s pings, from model.Port, left int, n model.Outbox[int]) pings {
	if s.Heard++; left > 0 {
		n.Send(from, left-1)
	}
	return s
}

func (p pinger) Timer(s pings) model.Timer {
	if s.Fired < 3 {
		return p.timer
	}
	return model.TimerOff
}

func (pinger) Timeout(s pings, n model.Outbox[int]) pings {
	n.Broadcast(n.Choose(5))
	s.Fired++
	return s
}

// gambler sends nothing, and waits for a coin to fall on its last side.
type gambler struct{}

func (gambler) Knows() model.Knowledge                  { return model.KnowsNothing }
func (gambler) Start(model.Node) bool                   { return false }
func (gambler) Send(bool, model.Port) (int, bool)       { return 0, false }
func (gambler) Step(won bool, in model.Round[int]) bool { return won || in.Choose(20) == 19 }

// counter never ends, and panics at a given count.
type counter struct{ panicAt int }

func (counter) Knows() model.Knowledge               { return model.KnowsNothing }
func (counter) Start(model.Node) int                 { return 0 }
func (counter) Send(s int, _ model.Port) (int, bool) { return s, true }

func (c counter) Step(s int, _ model.Round[int]) int {
	if s+1 == c.panicAt {
		panic("too many")
	}
	return s + 1
}
