// Package judge is the plain reference meaning of properties: whether one run violates one claim.
//
// A [Claim] is a property with its types erased, laid out as data so that an engine can memoise its parts.
//
// The package is for recount's own engines. It is no part of the promised API, and changes freely.
package judge

import (
	"reflect"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Kind says when a claim is judged.
type Kind string

// The kinds of claim, with the fields of Claim that each uses.
const (
	// State: Condition holds in every state in which Premise, if any, does.
	State Kind = "state"
	// Step: Change accepts each change of a node's view.
	Step Kind = "step"
	// End: Condition holds in every end in which Premise, if any, does. In a synchronous run, every state of a loop
	// that no coin can lead out of counts as an end.
	End Kind = "end"
	// Cost: a synchronous run stays within Cost.
	Cost Kind = "cost"
	// Sometimes: some reachable state satisfies Condition. No one run can violate it; unmet, it makes a check vacuous.
	Sometimes Kind = "sometimes"
	// Liveness: every fair run satisfies Temporal. A run that ends stays in its last state for ever.
	Liveness Kind = "liveness"
	// Relation: Relate finds nothing wrong with a synchronous run, comparing nodes or runs as it needs.
	Relation Kind = "relation"
)

// Temporal is the shape of a liveness claim.
type Temporal string

// The shapes of liveness.
const (
	Eventually       Temporal = "eventually"
	LeadsTo          Temporal = "leads-to" // Premise leads to Condition.
	EventuallyAlways Temporal = "eventually-always"
	AlwaysEventually Temporal = "always-eventually"
	Terminates       Temporal = "terminates" // The run ends, and Condition, if any, holds at its end.
)

// Claim is a property as data. Its functions call the user's code, and so may panic: run them under [kernel.Guard].
type Claim struct {
	Name string
	// Statement is the theorem in words.
	Statement string
	Kind      Kind
	Condition *Condition
	Premise   *Condition
	Change    *Change
	Cost      *CostBound
	Temporal  Temporal
	// Formula is for the shape LTL, and Each for EachNode.
	Formula *Formula
	Each    *Claim
	// Chance is for the kind of that name.
	Chance *ChanceBound
	// AlmostSurely excuses endless runs that need some coin to avoid an outcome for ever.
	AlmostSurely bool
	// FromAnyState marks a claim of self-stabilization, which speaks of every start state. Parts are the claims in it.
	FromAnyState bool
	Parts        []Claim
	// NeedsEqualUIDs says that the claim is vacuous where all UIDs differ.
	NeedsEqualUIDs bool
	// Relate returns the earliest violation in a run, or nil.
	Relate func(sys *kernel.System, run kernel.Run) (*Violation, error)
	// Confirm, if set, checks a violation by other means, and may add to it. It gets the steps that show it.
	Confirm func(steps []kernel.Step, found *Violation)
	// Leads, on a claim about an election, tells whether a node's state is a leader's.
	Leads func(state kernel.Value) bool
	// Tree, on a claim about a tree, tells pictures where its edges are.
	Tree *Tree
	// Err says why the claim is malformed.
	Err error
	_   struct{}
}

// Tree reads a tree from the nodes' states.
type Tree struct {
	// Links returns those by which the neighbours that a node names reach it. Parents says that it names its parent.
	Links   func(instance *model.Instance, node int, state kernel.Value) []int
	Parents bool
	_       struct{}
}

// Condition is a predicate on one global state, seen through a view of each node's state.
type Condition struct {
	// State and Shared are the types that it expects, or nil if it takes any. It reads the shared value only if
	// Shared is set.
	State, Shared reflect.Type
	View          func(state kernel.Value) kernel.Value
	// OfOneNode says that View tells whether a node satisfies it, and that a claim asks that of each node in turn.
	OfOneNode bool
	// Check returns nil if the condition holds. It records in the scene what it read.
	Check func(scene *Scene) error
	// Decision, if set, is what the scene's revoked decisions are of.
	Decision *kernel.Decision
	// Monitor, if set, is what the scene's Watched is the state of. Message is the type of those in flight that it reads,
	// and Needs is what else it asks of the algorithm.
	Monitor *kernel.Monitor
	Message reflect.Type
	Needs   func(kernel.Signature) error
	// Awaits, if set, is what the monitor must be shown for the condition to say anything.
	Awaits *Signal
	Origin Origin
	_      struct{}
}

// Signal is the messages, or the emitted events, of one type.
type Signal struct {
	// Name is as in "message of type raft.Vote".
	Name    string
	Emitted bool
	Is      func(kernel.Value) bool
	_       struct{}
}

// Origin says how a condition or a change was made, so that a proof can read the user's functions from their source.
// Whatever derives a condition from another, with another meaning, must replace or clear it.
type Origin struct {
	// Constructor names the function of package properties, and Functions are what it was given.
	Constructor string
	Functions   []any
	_           struct{}
}

// Change judges how one node's view may change.
type Change struct {
	State reflect.Type
	View  func(state kernel.Value) kernel.Value
	// Check is called only with views that differ.
	Check func(before, after kernel.Value) error
	// ExceptRestarts leaves out the changes that a restart makes.
	ExceptRestarts bool
	Origin         Origin
	_              struct{}
}

// Violation says where and how a run breaks a claim.
type Violation struct {
	// Step is the number of steps that it takes to show.
	Step int
	// Endless says that it rests on the run's loop.
	Endless bool
	// Nodes are the positions at fault, if any are.
	Nodes   []int
	Message string
	// History holds the operations, for a claim about those.
	History []Operation
	_       struct{}
}

// Operation is a client's, from the step of its call to that of its return, which is -1 if it has not returned.
type Operation struct {
	Node   int    `json:"node"`
	Call   int    `json:"call"`
	Return int    `json:"return"`
	Text   string `json:"text"`
	_      struct{}
}
