package itairodeh

import "github.com/recount-checker/recount/model"

// Message is a draw on its way round the ring. The zero value is no message.
type Message struct{ Draw, Hops int }

// State is one node's state.
type State struct {
	Size         int
	Draw         int  // Zero once the node has decided.
	Beaten, Tied bool // Whether a larger, or an equal, draw has passed since its own.
	Send         Message
	Status       model.Status
}

// Algorithm is the election of Itai and Rodeh.
type Algorithm struct {
	// K is the number of values that a draw can have.
	K int
	_ struct{}
}

// Knows declares that a node knows n, and has no UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsSize }

// Start draws.
func (a Algorithm) Start(n model.Node) State { return candidate(n.Size(), 1+n.Choose(a.K)) }

// Send passes on what the node holds.
func (Algorithm) Send(s State, _ model.Port) (Message, bool) { return s.Send, s.Send.Hops != 0 }

// Step notes and passes on another's draw. The node knows its own by its n hops.
func (a Algorithm) Step(s State, in model.Round[Message]) State {
	s.Send = Message{}
	switch got, arrived := in.From(0); {
	case !arrived:
	case got.Hops < s.Size:
		s.Send = Message{got.Draw, got.Hops + 1}
		if s.Status == model.Unknown {
			s.Beaten, s.Tied = s.Beaten || got.Draw > s.Draw, s.Tied || got.Draw == s.Draw
		}
	case s.Beaten:
		s = State{Size: s.Size, Status: model.Follower}
	case s.Tied:
		s = candidate(s.Size, 1+in.Choose(a.K))
	default:
		s = State{Size: s.Size, Status: model.Leader}
	}
	return s
}

func candidate(size, draw int) State { return State{Size: size, Draw: draw, Send: Message{draw, 1}} }
