package paxos

import (
	"cmp"

	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

const proposers = 2

// kind says what a message is.
type kind uint8

// The kinds of message, in the order of a ballot. The zero value is no message.
const (
	prepare kind = iota + 1
	promise
	accept
	accepted
)

// String returns the kind in lower case.
func (k kind) String() string {
	return enum.Name(k, "none", "prepare", "promise", "accept", "accepted")
}

// proposal is a value put forward in a ballot. The zero value is none.
type proposal struct{ Ballot, Value int }

// Message belongs to one ballot.
type Message struct {
	Kind     kind
	Ballot   int
	Proposal proposal // In a promise, the last one accepted. In an accept, the one to accept.
}

// State is one node's state: an acceptor's, and then a proposer's.
type State struct {
	Promised int
	Accepted proposal

	Proposer int  // 1 or 2, which is also its own value, or zero on the other nodes.
	Ballot   int  // The last that it started. Proposer 1 has the odd ones.
	Awaits   kind // The replies that it is collecting.
	Replies  model.Set[model.NodeID]
	Best     proposal // The highest that a promise reported, and then its own.
	Chosen   int      // The value that it knows to be chosen, or zero.
}

// Algorithm is Paxos.
type Algorithm struct {
	// Attempts is the most ballots that one proposer starts.
	Attempts int
	_        struct{}
}

// Knows declares that a node knows n, and its own and the others' addresses.
func (Algorithm) Knows() model.Knowledge { return model.KnowsSize | model.KnowsIDs }

// Start appoints the proposers.
func (Algorithm) Start(n model.Outbox[Message]) State {
	if n.ID() <= proposers {
		return State{Proposer: int(n.ID())}
	}
	return State{}
}

// Timer runs on a proposer that has learnt no value and has attempts left.
func (a Algorithm) Timer(s State) model.Timer {
	if s.Proposer != 0 && s.Chosen == 0 && s.nextBallot() <= proposers*a.Attempts {
		return model.TimerAnyTime
	}
	return model.TimerOff
}

// Timeout starts a ballot.
func (Algorithm) Timeout(s State, n model.Outbox[Message]) State {
	s = s.stable()
	s.Ballot, s.Awaits = s.nextBallot(), promise
	return s.ask(Message{Kind: prepare, Ballot: s.Ballot}, n)
}

// Receive gives a reply to the proposer, and a request to the acceptor.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Kind == promise || m.Kind == accepted {
		return s.collect(n.NeighbourID(from), m, n)
	}
	s, reply, granted := s.answer(m)
	if granted {
		n.SendTo(n.NeighbourID(from), reply)
	}
	return s
}

// Restart abandons the ballot under way.
func (Algorithm) Restart(s State, _ model.Outbox[Message]) State { return s.stable() }

// stable returns what is on stable storage.
func (s State) stable() State {
	return State{Promised: s.Promised, Accepted: s.Accepted, Proposer: s.Proposer, Ballot: s.Ballot, Chosen: s.Chosen}
}

func (s State) nextBallot() int {
	if s.Ballot == 0 {
		return s.Proposer
	}
	return s.Ballot + proposers
}

// answer is the acceptor.
func (s State) answer(m Message) (next State, reply Message, granted bool) {
	if m.Ballot < s.Promised {
		return s, Message{}, false
	}
	s.Promised = m.Ballot
	if m.Kind == prepare {
		return s, Message{promise, m.Ballot, s.Accepted}, true
	}
	s.Accepted = m.Proposal
	return s, Message{Kind: accepted, Ballot: m.Ballot}, true
}

// ask puts a request to every acceptor, the node's own included.
func (s State) ask(request Message, n model.Outbox[Message]) State {
	n.Broadcast(request)
	s, reply, granted := s.answer(request)
	if !granted {
		return s
	}
	return s.collect(n.ID(), reply, n)
}

// collect is the proposer.
func (s State) collect(acceptor model.NodeID, m Message, n model.Outbox[Message]) State {
	if m.Kind != s.Awaits || m.Ballot != s.Ballot {
		return s
	}
	if m.Proposal.Ballot > s.Best.Ballot {
		s.Best = m.Proposal
	}
	if s.Replies = s.Replies.With(acceptor); 2*s.Replies.Len() <= n.Size() {
		return s
	}
	value := cmp.Or(s.Best.Value, s.Proposer)
	s = s.stable()
	if m.Kind == accepted {
		s.Chosen = value
		return s
	}
	s.Awaits, s.Best = accepted, proposal{s.Ballot, value}
	return s.ask(Message{accept, s.Ballot, s.Best}, n)
}
