package ghs

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
)

// key names an edge and ranks it by its Weight, and then by the Low and the High UID of its ends. The zero value is no
// edge.
type key = kruskal.Key

// Kind says what a message is.
type Kind uint8

// The kinds of message, one for each stage of a level. The zero value is no message.
const (
	Probe   Kind = iota + 1 // 1 round: neighbours compare components.
	Report                  // n rounds: the least outgoing edge goes up the tree.
	Choice                  // n rounds: the head's choice goes down.
	Connect                 // 1 round: the chosen edges join the tree.
	Rename                  // n rounds: the new head's UID goes through the merged component.
)

// String returns the kind in lower case.
func (k Kind) String() string {
	return enum.Name(k, "none", "probe", "report", "choice", "connect", "rename")
}

// Message holds only the fields that its kind needs.
type Message struct {
	Kind      Kind
	From      model.UID // In a Probe.
	Component model.UID // In a Probe or a Rename.
	Edge      key       // In a Report or a Choice.
}

// noPort is the parent of a head, and the exit of a node with no edge out of its component.
const noPort model.Port = -1

// State is one node's state.
type State struct {
	UID       model.UID
	Component model.UID // The UID of its head.
	Parent    model.Port
	Tree      model.Set[model.Port]
	Status    model.Status

	Clock   int        // The rounds of this level that are over.
	Send    Kind       // What it sends in the next round.
	Best    key        // The least outgoing edge that it knows of.
	Exit    model.Port // The port of Best, while that is an edge of its own.
	Unheard int        // The children that are yet to report.

	Size    int
	Weights model.Seq[model.Distance] // By port.
}
