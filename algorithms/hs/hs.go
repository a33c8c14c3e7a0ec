package hs

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// Direction says whether a token is leaving its owner or returning.
type Direction uint8

// The directions. The zero value belongs to no token.
const (
	Out Direction = iota + 1
	In
	report // Only in hs-halting: the leader's UID, on its lap to say that the election is over.
)

// String returns the direction in lower case.
func (d Direction) String() string { return enum.Name(d, "none", "out", "in", "report") }

// Message is a candidate's token.
type Message struct {
	UID       model.UID
	Direction Direction
	Hops      int // How far an outbound token may still go.
}

// State is one node's state.
type State struct {
	UID    model.UID
	Phase  int
	Send   [2]Message // By port, and zero when there is nothing to send.
	Status model.Status
}

// Algorithm is HS.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start begins phase 0.
func (Algorithm) Start(n model.Node) State { return State{UID: n.UID()}.begin(0) }

// Send sends what the node holds for a port.
func (Algorithm) Send(s State, out model.Port) (Message, bool) {
	return s.Send[out], s.Send[out].UID != 0
}

// Step serves others' tokens, and starts the next phase if both of the node's own are back.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	got := arrivals(in)
	s = s.serveOutbound(got).relayInbound(got)
	if s.returned(got) == 2 {
		s = s.begin(s.Phase + 1)
	}
	return s
}

// arrivals returns what came in at each port, with the zero Message for nothing.
func arrivals(in model.Round[Message]) (got [2]Message) {
	got[0], _ = in.From(0)
	got[1], _ = in.From(1)
	return got
}

func (s State) begin(phase int) State {
	token := Message{s.UID, Out, 1 << phase}
	s.Phase, s.Send = phase, [2]Message{token, token}
	return s
}

func (s State) serveOutbound(got [2]Message) State {
	s.Send = [2]Message{}
	for from, m := range got {
		switch {
		case m.Direction != Out:
		case m.UID > s.UID && m.Hops > 1:
			s.Send[1-from] = Message{m.UID, Out, m.Hops - 1}
		case m.UID > s.UID:
			s.Send[from] = Message{m.UID, In, 1}
		case m.UID == s.UID:
			s.Status = model.Leader
		}
	}
	return s
}

func (s State) relayInbound(got [2]Message) State {
	for from, m := range got {
		if m.Direction == In && m.UID != s.UID {
			s.Send[1-from] = m
		}
	}
	return s
}

// returned counts the node's own tokens that came back in this round.
func (s State) returned(got [2]Message) int {
	count := 0
	for _, m := range got {
		if m.Direction == In && m.UID == s.UID {
			count++
		}
	}
	return count
}
