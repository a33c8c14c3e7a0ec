package job

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Coverage is what a piece of work covered. Add is commutative and associative, so the total does not depend on how
// threads, shards and checkpoints divide the work. Checkpoints and shard results store it.
type Coverage struct {
	// Instances counts those covered in full.
	Instances   uint64 `json:"instances"`
	States      uint64 `json:"states,omitempty"`
	Transitions uint64 `json:"transitions,omitempty"`
	Breadth
	// Messages and Rounds are over the synchronous runs that ended, one for each instance of a sweep.
	Messages Costs `json:"messages,omitzero"`
	Rounds   Costs `json:"rounds,omitzero"`
	// Settling is the most rounds that a lock-step run of a field program takes to settle, if it was measured.
	Settling *int `json:"settling,omitempty"`
	// Exercised names the claims that judge.Claim.Exercised would be true of.
	Exercised Names `json:"exercised,omitempty"`
	// Undecided holds, by the name of a claim, why it was not decided although the work was not stopped.
	Undecided map[string]string `json:"undecided,omitempty"`
	// Pruned names the bounds that cut off some step.
	Pruned Names `json:"pruned,omitempty"`
	// Reductions names those applied, and Notes says why one that was allowed was not.
	Reductions Names `json:"reductions,omitempty"`
	Notes      Names `json:"notes,omitempty"`
	// SentKinds, Verbs and Moves are the coverage: the kinds of message sent, and the verbs and named moves taken.
	SentKinds Names `json:"sent_kinds,omitempty"`
	Verbs     Names `json:"verbs,omitempty"`
	Moves     Names `json:"moves,omitempty"`
	// Signals names those of the plan's that occurred.
	Signals Names `json:"signals,omitempty"`
	// Fair names, for liveness, the steps taken that fairness can force: events and moves by their names, and the rest by their verbs.
	Fair Names `json:"fair,omitempty"`
	// Ends says that a search came to an end of a run, and Reads is all that its conditions read. They are about one
	// instance, and are not stored with a record.
	Ends  bool        `json:"-"`
	Reads judge.Reads `json:"-"`
}

// The names of the reductions.
const (
	Layers       = "settling layer by layer"
	PartialOrder = "partial order"
	Stale        = "dropping stale messages"
	Symmetry     = "symmetry"
)

// Add merges another tally into t.
func (t *Coverage) Add(other Coverage) {
	t.Instances += other.Instances
	t.States += other.States
	t.Transitions += other.Transitions
	t.addBreadth(other.Breadth)
	t.Messages.Add(other.Messages)
	t.Rounds.Add(other.Rounds)
	if other.Settling != nil && (t.Settling == nil || *other.Settling > *t.Settling) {
		t.Settling = other.Settling
	}
	for claim, why := range other.Undecided {
		t.Leave(claim, why)
	}
	t.Ends, t.Reads = t.Ends || other.Ends, t.Reads|other.Reads
	t.Exercised.Add(other.Exercised...)
	t.Pruned.Add(other.Pruned...)
	t.Reductions.Add(other.Reductions...)
	t.Notes.Add(other.Notes...)
	t.SentKinds.Add(other.SentKinds...)
	t.Verbs.Add(other.Verbs...)
	t.Moves.Add(other.Moves...)
	t.Signals.Add(other.Signals...)
	t.Fair.Add(other.Fair...)
}

// Uncounted returns the tally of work beyond the instances that are counted. It bears on the verdict and on the least
// and greatest costs, but adds to no total.
func (t *Coverage) Uncounted() Coverage {
	rest := *t
	rest.Instances, rest.States, rest.Transitions = 0, 0, 0
	rest.Messages, rest.Rounds = t.Messages.extremes(), t.Rounds.extremes()
	return rest
}

// Leave records that a claim stays undecided. Of several reasons it keeps the first in alphabetical order.
func (t *Coverage) Leave(claim, why string) {
	if t.Undecided == nil {
		t.Undecided = map[string]string{}
	}
	if known, ok := t.Undecided[claim]; !ok || why < known {
		t.Undecided[claim] = why
	}
}

// Cover records the coverage of one step. It calls the user's code, and so may panic.
func (t *Coverage) Cover(plan *spec.Plan, action kernel.Action, sent []kernel.Sent) {
	t.Verbs.Add(string(action.Verb))
	if action.Verb == kernel.Move || action.Verb == kernel.Event {
		t.Moves.Add(action.Name)
	}
	if _, forced := action.Task(); forced && action.Verb != kernel.Round && plan.AssumesFairness() {
		t.Fair.Add(cmp.Or(action.EventName(), string(action.Verb)))
	}
	t.Verbs.Add(kernel.FaultVerbs(action.Spends())...)
	if plan.KindOf != nil {
		for _, m := range sent {
			t.SentKinds.Add(plan.KindOf(m.Message))
		}
	}
}

// Hear records the plan's signals among what one step sent and emitted.
func (t *Coverage) Hear(plan *spec.Plan, sent []kernel.Sent, emitted []kernel.Emission) {
	for _, s := range plan.Signals {
		switch {
		case slices.Contains(t.Signals, s.Name):
		case s.Emitted && slices.ContainsFunc(emitted, func(e kernel.Emission) bool { return s.Is(e.Event) }),
			!s.Emitted && slices.ContainsFunc(sent, func(m kernel.Sent) bool { return s.Is(m.Message) }):
			t.Signals.Add(s.Name)
		}
	}
}

// Names is a sorted set.
type Names []string

// Add inserts the names that are new.
func (n *Names) Add(names ...string) {
	for _, name := range names {
		if i, found := slices.BinarySearch(*n, name); !found {
			*n = slices.Insert(slices.Clip(*n), i, name)
		}
	}
}

// Costs summarises one measure over Runs runs.
type Costs struct {
	Runs  uint64   `json:"runs"`
	Min   uint64   `json:"min"`
	Max   uint64   `json:"max"`
	Total *big.Int `json:"total"`
	// Worst is the index of the first instance that costs Max, if that is one of the Runs.
	Worst uint64 `json:"worst"`
	// Uncounted says that Min and Max are set although Runs is 0.
	Uncounted bool `json:"uncounted,omitempty"`
}

func (c *Costs) empty() bool { return c.Runs == 0 && !c.Uncounted }

func (c *Costs) extremes() Costs {
	if c.empty() {
		return Costs{}
	}
	return Costs{Min: c.Min, Max: c.Max, Total: new(big.Int), Worst: math.MaxUint64, Uncounted: true}
}

// Add merges another summary into c.
func (c *Costs) Add(other Costs) {
	if other.empty() {
		return
	}
	if c.empty() {
		*c = other
		return
	}
	if other.Max > c.Max || other.Max == c.Max && other.Worst < c.Worst {
		c.Max, c.Worst = other.Max, other.Worst
	}
	c.Runs, c.Min, c.Total = c.Runs+other.Runs, min(c.Min, other.Min), new(big.Int).Add(c.Total, other.Total)
	c.Uncounted = c.Runs == 0
}
