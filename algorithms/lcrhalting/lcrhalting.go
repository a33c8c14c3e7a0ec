package lcrhalting

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// kind says what a message is.
type kind uint8

// The kinds of message. The zero value is no message.
const (
	token kind = iota + 1
	report
)

// String returns the kind in lower case.
func (k kind) String() string { return enum.Name(k, "none", "token", "report") }

// Message is a candidate's token, or the report that the election is over.
type Message struct {
	Kind kind
	UID  model.UID // Of a token.
}

// State is one node's state.
type State struct {
	UID    model.UID
	Send   Message
	Status model.Status
}

// Algorithm is LCR with halting.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start has the node send its own UID first.
func (Algorithm) Start(n model.Node) State { return State{UID: n.UID(), Send: Message{token, n.UID()}} }

// Send passes on what the node holds.
func (Algorithm) Send(s State, _ model.Port) (Message, bool) { return s.Send, s.Send.Kind != 0 }

// Step is LCR's until the node has decided, and then ignores all input.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	s.Send = Message{}
	switch got, _ := in.From(0); {
	case s.Status != model.Unknown:
	case got.Kind == report:
		s.Status, s.Send = model.Follower, got
	case got.UID > s.UID:
		s.Send = got
	case got.UID == s.UID:
		s.Status, s.Send = model.Leader, Message{Kind: report}
	}
	return s
}
