package ghsasync

import (
	"github.com/recount-checker/recount/algorithms/internal/enum"
	"github.com/recount-checker/recount/algorithms/internal/kruskal"
	"github.com/recount-checker/recount/model"
)

// key names an edge and ranks it by its Weight, and then by the Low and the High UID of its ends. The zero value is no
// edge.
type key = kruskal.Key

// kind says what a message is.
type kind uint8

// The kinds of message, as the paper names them.
const (
	connect kind = iota
	initiate
	test
	accept
	reject
	report
	changeRoot
)

// String returns the kind in lower case.
func (k kind) String() string {
	return enum.Name(k, "connect", "initiate", "test", "accept", "reject", "report", "change-root")
}

// Message holds only the fields that its kind needs.
type Message struct {
	Kind    kind
	Level   int  // In a connect, an initiate or a test.
	Edge    key  // The fragment's core in an initiate or a test, and the least outgoing edge in a report.
	Finding bool // In an initiate.
}

// arrival is a message with the port that it came in at.
type arrival struct {
	From    model.Port
	Message Message
}

const noPort model.Port = -1

// State is one node's state. A port in neither Branches nor Rejected is what the paper calls basic.
type State struct {
	Level              int
	Core               key
	Inward             model.Port // Towards the core, or -1 at level 0.
	Branches, Rejected model.Set[model.Port]
	Status             model.Status

	Finding bool       // It has yet to report in this search.
	Testing model.Port // Where it awaits the answer to a Test, or -1.
	Unheard int        // The reports that it awaits.
	Best    key        // The least outgoing edge found.
	Exit    model.Port // The way to Best, or -1.

	Deferred model.Seq[arrival]
}
