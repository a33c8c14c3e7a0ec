package explorer

import (
	"math/big"

	"github.com/recount-checker/recount/counterexamples"
)

// Verdict is what a check concludes. The zero value is not Holds.
type Verdict string

// The verdicts.
const (
	// Holds is proved on everything in the scope, exhaustively.
	Holds Verdict = "holds"
	// Violated comes with a counterexample that replays.
	Violated Verdict = "violated"
	// Inconclusive found no violation but proved nothing: it was sampled, vacuous or stopped.
	Inconclusive Verdict = "inconclusive"
)

// Result is the outcome of a check, a sampling run or a merge. Its JSON is that of the command line.
type Result struct {
	Algorithm string  `json:"algorithm"`
	Verdict   Verdict `json:"verdict"`
	// Reason says why the verdict is inconclusive.
	Reason string `json:"reason,omitempty"`
	// Stopped says that a limit or the context ended the work before it found a violation.
	Stopped bool `json:"stopped,omitempty"`
	// Exhaustive says that the whole scope was covered.
	Exhaustive bool `json:"exhaustive"`
	// Scope is what was asked for, in one line: networks, UIDs, ports, initiators, faults, bounds and reductions.
	Scope          string           `json:"scope"`
	Sizes          []SizeResult     `json:"sizes"`
	Properties     []PropertyResult `json:"properties"`
	Counterexample *Counterexample  `json:"counterexample,omitempty"`
	// Growth is set if a limit was reached and some value seems to grow without end.
	Growth *Growth `json:"growth,omitempty"`
	// Coverage is set for a hunt.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Reductions names those that were applied, and PrunedBy the model's bounds that cut off some step.
	Reductions []string `json:"reductions,omitempty"`
	PrunedBy   []string `json:"pruned_by,omitempty"`
	// Unexercised is what never happened in all that was covered.
	Unexercised Unexercised `json:"unexercised,omitzero"`
	// Resumed is the number of states, or for a sweep instances, that the checkpoint held.
	Resumed uint64 `json:"resumed,omitempty"`
	// Checkpoint is the folder from which a stopped check can resume.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Notes are remarks for people, such as why a reduction was not applied or what a sampling run tried.
	Notes []string `json:"notes,omitempty"`
	// Part is set for one shard: what [Merge] needs of it.
	Part *Part `json:"part,omitempty"`
	_    struct{}
}

// SizeResult is what was covered of one size.
type SizeResult struct {
	N int `json:"n"`
	// Instances counts the cases covered, or the runs of a sample. Placements of UIDs that differ by a symmetry of the
	// network count once, and nothing counts that the check varied beyond the selected instances.
	Instances *big.Int `json:"instances"`
	// Placements counts the same cases with every placement that was covered, whether it was run or shown to run like
	// another. It is nil for a sample.
	Placements *big.Int `json:"placements,omitempty"`
	// States and Transitions are for searches that keep a visited set.
	States      uint64 `json:"states"`
	Transitions uint64 `json:"transitions"`
	// Messages and Rounds are for synchronous algorithms that have one run an instance.
	Messages *Costs `json:"messages,omitempty"`
	Rounds   *Costs `json:"rounds,omitempty"`
	// StabilizationRounds is the most rounds that a lock-step run of a field program takes to settle.
	StabilizationRounds *int `json:"stabilization_rounds,omitempty"`
	// StabilizationMoves is the most moves that a daemon can have it make before it settles.
	StabilizationMoves *int `json:"stabilization_moves,omitempty"`
	// Depth is set when a search was stopped: every state within so many steps of the start was judged.
	Depth *int `json:"depth,omitempty"`
	_     struct{}
}

// Costs summarises one measure at a size. Total is over its instances, and Min and Max over all that was run.
type Costs struct {
	Min   uint64   `json:"min"`
	Max   uint64   `json:"max"`
	Total *big.Int `json:"total"`
	_     struct{}
}

// PropertyResult is the verdict on one property.
type PropertyResult struct {
	Name      string  `json:"name"`
	Verdict   Verdict `json:"verdict"`
	Statement string  `json:"statement,omitempty"`
	// AlmostSurely says that the property excuses runs of probability 0.
	AlmostSurely bool `json:"almost_surely,omitempty"`
	// Reason says why the verdict is inconclusive.
	Reason string `json:"reason,omitempty"`
	_      struct{}
}

// Counterexample is the least violation: by size, then faults, then steps, then the Spec's order of properties.
type Counterexample struct {
	Property  string `json:"property"`
	N         int    `json:"n"`
	Steps     int    `json:"steps"`
	Faults    int    `json:"faults"`
	LoopStart *int   `json:"loop_start,omitempty"`
	Message   string `json:"message"`
	// File is where the trace was saved, if the caller saved it.
	File  string                 `json:"file"`
	Trace *counterexamples.Trace `json:"-"`
	_     struct{}
}

// Unexercised lists the declared message kinds, the actions and the properties' premises that never occurred.
type Unexercised struct {
	MessageKinds []string `json:"message_kinds,omitempty"`
	Actions      []string `json:"actions,omitempty"`
	Premises     []string `json:"premises,omitempty"`
	_            struct{}
}
