package raftelection

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// role is a node's part in its current term.
type role uint8

const (
	follower role = iota
	candidate
	leader
)

// String returns the role in lower case.
func (r role) String() string { return enum.Name(r, "follower", "candidate", "leader") }

// kind says what a message is.
type kind uint8

const (
	requestVote kind = iota
	vote
	heartbeat
)

// String returns the kind in lower case.
func (k kind) String() string { return enum.Name(k, "request-vote", "vote", "heartbeat") }

// Message carries its sender's term.
type Message struct {
	Kind kind
	Term int
}

// State is one node's state.
type State struct {
	Role     role
	Term     int
	VotedFor model.NodeID            // Zero until it votes in this term.
	Votes    model.Set[model.NodeID] // Empty unless it is a candidate.
}

// Algorithm is Raft's election.
type Algorithm struct{}

// Knows declares that a node knows n, and its own and the others' addresses.
func (Algorithm) Knows() model.Knowledge { return model.KnowsSize | model.KnowsIDs }

// Start makes the node a follower in term 0.
func (Algorithm) Start(model.Outbox[Message]) State { return State{} }

// Timer runs on every node but a leader.
func (Algorithm) Timer(s State) model.Timer {
	if s.Role == leader {
		return model.TimerOff
	}
	return model.TimerAnyTime
}

// Timeout stands for election in the next term.
func (Algorithm) Timeout(s State, n model.Outbox[Message]) State {
	s = State{Role: candidate, Term: s.Term + 1, VotedFor: n.ID()}
	n.Broadcast(Message{requestVote, s.Term})
	return s.count(n.ID(), n)
}

// Receive catches up with a later term, and ignores an earlier one.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Term > s.Term {
		s = State{Term: m.Term}
	}
	switch sender := n.NeighbourID(from); {
	case m.Term < s.Term:
	case m.Kind == requestVote && (s.VotedFor == 0 || s.VotedFor == sender):
		s.VotedFor = sender
		n.SendTo(sender, Message{vote, s.Term})
	case m.Kind == vote && s.Role == candidate:
		s = s.count(sender, n)
	case m.Kind == heartbeat && s.Role == candidate:
		s = s.as(follower)
	}
	return s
}

// Restart keeps what Raft writes to stable storage: the term and the vote.
func (Algorithm) Restart(s State, _ model.Outbox[Message]) State { return s.as(follower) }

// count adds a vote. Two majorities share a voter, and it votes once, so a term has at most one winner.
func (s State) count(voter model.NodeID, n model.Outbox[Message]) State {
	if s.Votes = s.Votes.With(voter); 2*s.Votes.Len() > n.Size() {
		n.Broadcast(Message{heartbeat, s.Term})
		return s.as(leader)
	}
	return s
}

func (s State) as(role role) State { return State{Role: role, Term: s.Term, VotedFor: s.VotedFor} }
