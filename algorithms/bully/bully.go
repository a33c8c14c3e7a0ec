package bully

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// Message is a challenge, its answer, or a new leader's announcement.
type Message uint8

const (
	election Message = iota
	alive
	coordinator
)

// String returns the message in lower case.
func (m Message) String() string { return enum.Name(m, "election", "alive", "coordinator") }

// role is what a node is doing.
type role uint8

const (
	challenging role = iota // No larger node has answered yet.
	waiting                 // One has, and an announcement should follow.
	following
	leading
)

// String returns the role in lower case.
func (r role) String() string { return enum.Name(r, "challenging", "waiting", "following", "leading") }

// State is one node's state.
type State struct {
	UID    model.UID
	Role   role
	Leader model.UID // Zero during an election.
}

// Algorithm is the bully election.
type Algorithm struct{}

// Knows declares that a node knows its own and the others' UIDs.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID | model.KnowsNeighbourUIDs }

// Start holds an election, as a node also does after a restart.
func (Algorithm) Start(n model.Outbox[Message]) State { return challenge(n) }

// Timer runs on every node but the leader, and outlasts any delay.
func (Algorithm) Timer(s State) model.Timer {
	if s.Role == leading {
		return model.TimerOff
	}
	return model.TimerWhenQuiet
}

// Timeout takes silence for a crash: of every larger node after a challenge, and otherwise of the leader.
func (Algorithm) Timeout(s State, n model.Outbox[Message]) State {
	if s.Role == challenging {
		return lead(n)
	}
	return challenge(n)
}

// Receive answers a smaller node, and yields to a larger.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	switch sender := n.NeighbourUID(from); {
	case m == election && s.Role == leading:
		n.Send(from, coordinator)
	case m == election:
		n.Send(from, alive)
		if s.Role == following {
			s = challenge(n)
		}
	case m == alive && s.Role == challenging:
		s.Role = waiting
	case m == coordinator && sender > s.UID:
		s.Role, s.Leader = following, sender
	}
	return s
}

func challenge(n model.Outbox[Message]) State {
	rivals := 0
	for port := range model.Port(n.OutPorts()) {
		if n.NeighbourUID(port) > n.UID() {
			n.Send(port, election)
			rivals++
		}
	}
	if rivals == 0 {
		return lead(n)
	}
	return State{UID: n.UID()}
}

func lead(n model.Outbox[Message]) State {
	n.Broadcast(coordinator)
	return State{UID: n.UID(), Role: leading, Leader: n.UID()}
}
