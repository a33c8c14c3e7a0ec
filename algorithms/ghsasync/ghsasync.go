package ghsasync

import (
	"slices"

	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
)

// Algorithm is asynchronous GHS.
type Algorithm struct{}

// Knows declares that a node knows its edges' weights, and its own and its neighbours' UIDs.
func (Algorithm) Knows() model.Knowledge {
	return model.KnowsUID | model.KnowsNeighbourUIDs | model.KnowsWeights
}

// Start asks to connect over the node's least edge.
func (Algorithm) Start(n model.Outbox[Message]) State {
	p := process{State{Inward: noPort, Testing: noPort, Exit: noPort}, n}
	if least := p.leastBasic(); least == noPort {
		p.Status = model.Leader
	} else {
		p.connect(least)
	}
	return p.State
}

// Receive queues the message, and handles the oldest that is ready until none is.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	p := process{s, n}
	queue := append(slices.Collect(s.Deferred.All()), arrival{from, m})
	for next := slices.IndexFunc(queue, p.ready); next >= 0; next = slices.IndexFunc(queue, p.ready) {
		p.handle(queue[next].From, queue[next].Message)
		queue = slices.Delete(queue, next, next+1)
	}
	p.Deferred = model.SeqOf(queue...)
	return p.State
}

// process is a node in the middle of a step. Its methods are the paper's procedures.
type process struct {
	State
	node model.Outbox[Message]
}

// ready is false where the paper puts a message back at the end of the queue.
func (p *process) ready(a arrival) bool {
	switch m := a.Message; m.Kind {
	case connect:
		return m.Level < p.Level || !p.basic(a.From)
	case test:
		return m.Level <= p.Level // Otherwise this node may be in the sender's fragment without knowing it yet.
	case report:
		return a.From != p.Inward || !p.Finding
	default:
		return true
	}
}

func (p *process) handle(from model.Port, m Message) {
	switch m.Kind {
	case connect:
		p.onConnect(from, m.Level)
	case initiate:
		p.onInitiate(from, m)
	case test:
		p.onTest(from, m.Edge)
	case accept:
		p.Testing = noPort
		p.consider(p.key(from), from)
	case reject:
		p.Rejected = p.Rejected.With(from)
		p.test()
	case report:
		p.onReport(from, m.Edge)
	case changeRoot:
		p.changeRoot()
	}
}

func (p *process) onConnect(from model.Port, level int) {
	if level >= p.Level {
		p.node.Send(from, Message{initiate, p.Level + 1, p.key(from), true})
		return
	}
	p.Branches = p.Branches.With(from)
	p.initiate(from)
}

func (p *process) onInitiate(from model.Port, m Message) {
	p.Level, p.Core, p.Finding, p.Inward = m.Level, m.Edge, m.Finding, from
	p.Best, p.Exit = key{}, noPort
	for port := range p.Branches.All() {
		if port != from {
			p.initiate(port)
		}
	}
	if p.Finding {
		p.test()
	}
}

func (p *process) initiate(port model.Port) {
	p.node.Send(port, Message{initiate, p.Level, p.Core, p.Finding})
	if p.Finding {
		p.Unheard++
	}
}

func (p *process) test() {
	if p.Testing = p.leastBasic(); p.Testing == noPort {
		p.report()
	} else {
		p.node.Send(p.Testing, Message{Kind: test, Level: p.Level, Edge: p.Core})
	}
}

func (p *process) onTest(from model.Port, core key) {
	if core != p.Core {
		p.node.Send(from, Message{Kind: accept})
		return
	}
	if p.basic(from) {
		p.Rejected = p.Rejected.With(from)
	}
	if from == p.Testing {
		p.test() // The two tests crossed, and each answers the other.
	} else {
		p.node.Send(from, Message{Kind: reject})
	}
}

func (p *process) consider(edge key, via model.Port) {
	if edge.Before(p.Best) {
		p.Best, p.Exit = edge, via
	}
	p.report()
}

func (p *process) report() {
	if p.Finding && p.Unheard == 0 && p.Testing == noPort {
		p.Finding = false
		p.node.Send(p.Inward, Message{Kind: report, Edge: p.Best})
	}
}

// onReport hears from a child, or from the other end of the core. The side with the lesser edge connects.
func (p *process) onReport(from model.Port, edge key) {
	switch {
	case from != p.Inward:
		p.Unheard--
		p.consider(edge, from)
	case p.Best.Before(edge):
		p.changeRoot()
	case edge.None() && p.node.UID() == p.Core.High:
		p.Status = model.Leader
	}
}

func (p *process) changeRoot() {
	switch {
	case p.Exit == noPort: // Only a fault brings the request to a node that found no edge.
	case p.Branches.Has(p.Exit):
		p.node.Send(p.Exit, Message{Kind: changeRoot})
	default:
		p.connect(p.Exit)
	}
}

func (p *process) connect(port model.Port) {
	p.Branches = p.Branches.With(port)
	p.node.Send(port, Message{Kind: connect, Level: p.Level})
}

func (p *process) basic(port model.Port) bool { return !p.Branches.Has(port) && !p.Rejected.Has(port) }

func (p *process) key(port model.Port) key {
	return kruskal.KeyOf(p.node.Weight(port), p.node.UID(), p.node.NeighbourUID(port))
}

func (p *process) leastBasic() model.Port {
	least := noPort
	for port := range model.Port(p.node.InPorts()) {
		if p.basic(port) && (least == noPort || p.key(port).Before(p.key(least))) {
			least = port
		}
	}
	return least
}
