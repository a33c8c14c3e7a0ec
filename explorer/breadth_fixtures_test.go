package explorer_test

import (
	"errors"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// voter is a node of an election that takes one exchange of UIDs.
type voter struct {
	UID, Best model.UID
	Unheard   int
}

func (v voter) leads() bool { return v.Unheard == 0 && v.Best <= v.UID }

func (v voter) status() model.Status {
	if v.leads() {
		return model.Leader
	}
	return model.Unknown
}

// exchange elects on a complete graph, if keep picks the larger UID.
type exchange struct {
	keep func(best, got model.UID) model.UID
}

func keepLargest(best, got model.UID) model.UID { return max(best, got) }
func keepLast(_, got model.UID) model.UID       { return got }

func (exchange) Knows() model.Knowledge { return model.KnowsUID }
func (exchange) Start(n model.Node) voter {
	return voter{UID: n.UID(), Unheard: n.InPorts()}
}
func (exchange) Send(v voter, _ model.Port) (model.UID, bool) { return v.UID, v.Unheard > 0 }

func (e exchange) Step(v voter, in model.Round[model.UID]) voter {
	for _, got := range in.All() {
		v.Best = e.keep(v.Best, got)
	}
	v.Unheard = 0
	return v
}

func (e exchange) spec() spec.Spec {
	return spec.Sync("exchange", e, topology.Cliques, properties.UniqueLeader(voter.status), properties.LeaderElected(voter.status))
}

// lastPort is an asynchronous election that believes only its last port.
type lastPort struct{}

func (lastPort) Knows() model.Knowledge { return model.KnowsUID }

func (lastPort) Start(n model.Outbox[model.UID]) voter {
	n.Broadcast(n.UID())
	return voter{UID: n.UID(), Unheard: n.InPorts()}
}

func (lastPort) Receive(v voter, from model.Port, got model.UID, n model.Outbox[model.UID]) voter {
	if v.Unheard--; int(from) == n.InPorts()-1 {
		v.Best = got
	}
	return v
}

// silent is an election without a message: a node leads if it meets a test.
type silent struct {
	knows model.Knowledge
	leads func(model.Node) bool
}

func (s silent) Knows() model.Knowledge                 { return s.knows }
func (s silent) Start(n model.Node) bool                { return s.leads(n) }
func (silent) Send(bool, model.Port) (int, bool)        { return 0, false }
func (silent) Step(leads bool, _ model.Round[int]) bool { return leads }

// silentMachine is silent as a machine.
type silentMachine struct{ silent }

func (silentMachine) StartShared(int, model.Coin) struct{}               { return struct{}{} }
func (silentMachine) SharedMoves(struct{}, func(string, struct{}))       {}
func (silentMachine) Moves(bool, struct{}, func(string, bool, struct{})) {}

func leaderIf(leads bool) model.Status {
	if leads {
		return model.Leader
	}
	return model.Follower
}

// leadersAre claims that a node leads just if a test of the instance says so.
func leadersAre(rightful func(instance model.Instance, position int) bool) properties.Property {
	return properties.Invariant("rightful", properties.Nodes(func(leads bool) bool { return leads }, func(w properties.World[bool]) error {
		for position := range w.Size() {
			if w.At(position) != rightful(w.Instance(), position) {
				return errors.New("the wrong nodes lead")
			}
		}
		return nil
	}))
}

// portZero is LCR on a two-way ring, where it takes port 0 to lead the same way round at every node.
type portZero struct{}

func (portZero) Knows() model.Knowledge   { return model.KnowsUID }
func (portZero) Start(n model.Node) voter { return voter{UID: n.UID(), Best: n.UID(), Unheard: 1} }

func (portZero) Send(v voter, out model.Port) (model.UID, bool) {
	return v.Best, out == 0 && v.Best != 0
}

func (portZero) Step(v voter, in model.Round[model.UID]) voter {
	v.Best = 0
	if got, _ := in.From(1); got > v.UID {
		v.Best = got
	} else if got == v.UID {
		v.Unheard = 0
	}
	return v
}
