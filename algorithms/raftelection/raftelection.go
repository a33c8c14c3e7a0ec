package raftelection

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// Role is a node's part in its current term.
type Role uint8

// The roles.
const (
	Follower Role = iota
	Candidate
	Leader
)

// String returns the role in lower case.
func (r Role) String() string { return enum.Name(r, "follower", "candidate", "leader") }

// Kind says what a message is.
type Kind uint8

// The kinds of message.
const (
	RequestVote Kind = iota
	Vote
	Heartbeat
)

// String returns the kind in lower case.
func (k Kind) String() string { return enum.Name(k, "request-vote", "vote", "heartbeat") }

// Message carries its sender's term.
type Message struct {
	Kind Kind
	Term int
}

// State is one node's state.
type State struct {
	Role     Role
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
	if s.Role == Leader {
		return model.TimerOff
	}
	return model.TimerAnyTime
}

// Timeout stands for election in the next term.
func (Algorithm) Timeout(s State, n model.Outbox[Message]) State {
	s = State{Role: Candidate, Term: s.Term + 1, VotedFor: n.ID()}
	n.Broadcast(Message{RequestVote, s.Term})
	return s.count(n.ID(), n)
}

// Receive catches up with a later term, and ignores an earlier one.
func (Algorithm) Receive(s State, from model.Port, m Message, n model.Outbox[Message]) State {
	if m.Term > s.Term {
		s = State{Term: m.Term}
	}
	switch sender := n.NeighbourID(from); {
	case m.Term < s.Term:
	case m.Kind == RequestVote && (s.VotedFor == 0 || s.VotedFor == sender):
		s.VotedFor = sender
		n.SendTo(sender, Message{Vote, s.Term})
	case m.Kind == Vote && s.Role == Candidate:
		s = s.count(sender, n)
	case m.Kind == Heartbeat && s.Role == Candidate:
		s = s.as(Follower)
	}
	return s
}

// Restart keeps what Raft writes to stable storage: the term and the vote.
func (Algorithm) Restart(s State, _ model.Outbox[Message]) State { return s.as(Follower) }

// count adds a vote. Two majorities share a voter, and it votes once, so a term has at most one winner.
func (s State) count(voter model.NodeID, n model.Outbox[Message]) State {
	if s.Votes = s.Votes.With(voter); 2*s.Votes.Len() > n.Size() {
		n.Broadcast(Message{Heartbeat, s.Term})
		return s.as(Leader)
	}
	return s
}

func (s State) as(role Role) State { return State{Role: role, Term: s.Term, VotedFor: s.VotedFor} }
