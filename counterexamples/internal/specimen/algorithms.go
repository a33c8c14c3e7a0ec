// Package specimen has a tiny algorithm in each model, and traces of them, for the tests of traces and renderings.
// Those tests cannot use the real algorithms or the explorer, which import this part of the project.
package specimen

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// Flaw is what is wrong with the [Election].
type Flaw int

// The flaws.
const (
	Sound       Flaw = iota
	ForwardsAll      // Elects everybody.
	NeverClears      // Never ends.
)

type candidate struct {
	uid, send model.UID
	status    model.Status
}

type election struct{ flaw Flaw }

func (election) Knows() model.Knowledge                           { return model.KnowsUID }
func (election) Start(n model.Node) candidate                     { return candidate{uid: n.UID(), send: n.UID()} }
func (election) Send(s candidate, _ model.Port) (model.UID, bool) { return s.send, s.send != 0 }

func (e election) Step(s candidate, in model.Round[model.UID]) candidate {
	if e.flaw != NeverClears {
		s.send = 0
	}
	if got, _ := in.From(0); got == s.uid {
		s.status = model.Leader
	} else if got > s.uid || e.flaw == ForwardsAll {
		s.send = got
	}
	return s
}

// Election is a synchronous election on a ring, whose fields are all unexported.
func Election(flaw Flaw) spec.Spec {
	status := func(s candidate) model.Status { return s.status }
	return spec.Sync("election", election{flaw}, topology.Rings, properties.UniqueLeader(status), properties.Termination())
}

type listener struct {
	Heard model.Set[model.UID]
	Last  string
}

type rumour struct {
	About model.UID
	Text  string
}

type gossip struct{ text string }

func (gossip) Knows() model.Knowledge { return model.KnowsUID }

func (g gossip) Start(n model.Outbox[rumour]) listener {
	n.Broadcast(rumour{n.UID(), g.text})
	return listener{Heard: model.SetOf(n.UID())}
}

func (gossip) Receive(s listener, _ model.Port, m rumour, n model.Outbox[rumour]) listener {
	if !s.Heard.Has(m.About) {
		n.Broadcast(m)
	}
	return listener{s.Heard.With(m.About), m.Text}
}

// Gossip floods each UID, with a text, round an asynchronous ring. It claims that no node hears of more than most.
func Gossip(text string, most int) spec.Spec {
	return spec.Async("gossip", gossip{text}, topology.Rings,
		properties.Invariant("hears-few", properties.Every(func(s listener) bool { return s.Heard.Len() <= most })))
}

type worker struct{ Busy, Done bool }

type ledger struct {
	Owed model.Map[string, model.Distance]
	Log  model.Seq[int]
	tag  bool
}

type workshop struct{}

func (workshop) Knows() model.Knowledge                           { return model.KnowsNothing }
func (workshop) Start(model.Node) worker                          { return worker{} }
func (workshop) SharedMoves(g ledger, offer func(string, ledger)) { g.tag = !g.tag; offer("tick", g) }

func (workshop) StartShared(int, model.Coin) ledger {
	return ledger{Owed: model.Map[string, model.Distance]{}.With("rent", model.Infinite)}
}

func (workshop) Moves(w worker, g ledger, offer func(string, worker, ledger)) {
	if w.Done {
		return
	}
	offer("fidget", worker{Busy: !w.Busy}, g)
	if w.Busy {
		for _, pay := range []model.Distance{model.Unit, model.Unit / 2} {
			offer("finish", worker{Done: true}, ledger{g.Owed.With("rent", pay), g.Log.Append(g.Log.Len()), g.tag})
		}
	}
}

// Workshop is a machine whose workers may fidget for ever, unless fairness is strong, and whose clock always ticks.
func Workshop() spec.Spec {
	return spec.Machine("workshop", workshop{},
		properties.Eventually("all-finish", properties.Every(func(w worker) bool { return w.Done })))
}

type maximum struct{}

func (maximum) Clean(n field.Node) model.UID                      { return n.UID() }
func (maximum) Arbitrary(n field.Node, _ field.Chooser) model.UID { return n.UID() }

func (maximum) Fire(c field.Context[model.UID]) model.UID {
	for _, neighbour := range c.Neighbours {
		c.Self = max(c.Self, neighbour.Export)
	}
	return c.Self
}

// Maximum is a field program that spreads the largest UID.
func Maximum() spec.Spec {
	return spec.Field("maximum", maximum{}, topology.Graphs, properties.Termination())
}
