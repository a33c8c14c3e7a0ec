package echo

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/model"
)

// Message is an explorer or an echo.
type Message uint8

const (
	explorer Message = iota
	echo
)

// String returns the message in lower case.
func (m Message) String() string { return enum.Name(m, "explorer", "echo") }

const noPort model.Port = -1

// State is one node's state.
type State struct {
	Root    bool
	Parent  model.Port // -1 at the root, and until an explorer arrives.
	Unheard int        // The neighbours that have sent nothing yet. At zero the node has finished.
}

// Algorithm is the echo algorithm.
type Algorithm struct{}

// Knows declares that a node knows only whether it is the root.
func (Algorithm) Knows() model.Knowledge { return model.KnowsRoot }

// Start has the root explore.
func (Algorithm) Start(n model.Outbox[Message]) State {
	if n.IsRoot() {
		n.Broadcast(explorer)
	}
	return State{Root: n.IsRoot(), Parent: noPort, Unheard: n.InPorts()}
}

// Receive joins the tree at the first message, and echoes at the last.
func (Algorithm) Receive(s State, from model.Port, _ Message, n model.Outbox[Message]) State {
	if !s.Root && s.Parent == noPort {
		s.Parent = from
		for port := range model.Port(n.OutPorts()) {
			if port != from {
				n.Send(port, explorer)
			}
		}
	}
	if s.Unheard--; s.Unheard == 0 && !s.Root {
		n.Send(s.Parent, echo)
	}
	return s
}
