// Package fragment says which Specs a proof can take, and gives the meaning of one node's step and of a claim, on the
// symbols of package symbolic. It is what the prover and the checker both read. It knows nothing of views.
package fragment

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/proof/source"
	"github.com/recount-checker/recount/explorer/internal/proof/symbolic"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// Family is a kind of system, with its own kind of invariant.
type Family uint8

// The families.
const (
	Ring Family = iota + 1
	Machine
	// Broadcast is any strongly connected network, for code that cannot tell its links apart.
	Broadcast
	// Clique is a complete network with addresses.
	Clique
)

// Model is a plan that is within the fragment, as far as can be told without its source.
type Model struct {
	Plan   *spec.Plan
	Family Family
	// Ways is the number of directions in which a ring's messages travel.
	Ways                        int
	Sync, UIDs, Root, Addressed bool
	// Duplicates and Restarts are the faults that add behaviour. Reliable says that every node starts, and that no
	// fault takes a node or a message away.
	Duplicates, Restarts, Reliable bool
	// State is a node's. Other is a message, or a machine's shared value.
	State, Other Layout
}

// onlyKnown refuses a struct with any other field set, since a feature that the proof overlooked could make it wrong.
func onlyKnown(what string, value any, known string) {
	v := reflect.Indirect(reflect.ValueOf(value))
	for i := range v.NumField() {
		field := v.Field(i)
		if name := v.Type().Field(i).Name; !slices.Contains(strings.Fields(known), name) && !field.IsZero() &&
			(field.Kind() != reflect.Slice && field.Kind() != reflect.Map || field.Len() > 0) {
			symbolic.Refuse("%s uses %s, which proofs do not cover", what, name)
		}
	}
}

// New panics with a refusal unless everything in the plan is known to be covered.
func New(plan *spec.Plan) *Model {
	signature, setting := plan.Program.Signature(), plan.Setting
	m := &Model{
		Plan: plan, Ways: 1, Sync: signature.Kind == kernel.KindSync, UIDs: signature.Knows.Has(model.KnowsUID),
		Root: signature.Knows.Has(model.KnowsRoot), Addressed: signature.Knows.Has(model.KnowsIDs),
		Duplicates: setting.Faults.Dup > 0, Restarts: setting.Faults.Restart > 0,
		Reliable: setting.Faults.Total() == setting.Faults.Dup && setting.Initiators != model.AnySubset && len(setting.Budgets) == 0,
	}
	if plan.Algorithm == nil {
		symbolic.Refuse("proofs cover what spec.Sync, spec.Async and spec.Machine define, and not actors or field programs")
	}
	other, otherName := signature.Message, "message"
	switch program := plan.Program.(type) {
	case *kernel.Sync:
		onlyKnown("the algorithm", program, "Start Send Step signature")
	case *kernel.Async:
		onlyKnown("the algorithm", program, "Start Receive Timer Timeout Restart signature")
	case *kernel.Machine:
		onlyKnown("the machine", program, "StartShared Start offers Optional signature labels")
		m.Family, other, otherName = Machine, signature.Shared, "shared"
	default:
		symbolic.Refuse("proofs do not cover the model %q", signature.Kind)
	}
	onlyKnown("the algorithm", signature, "Kind Knows State Message Shared")
	onlyKnown("the Spec", plan, "Name Description Flaw Violates Hunted Params Program Class Algorithm Claims Unselected Sizes "+
		"Instances Setting Bounds Symmetric MessageKinds MoveNames KindOf Signals Mark smallest goals")
	onlyKnown("the scope", plan.Instances, "Family Networks Source UIDs Ports Weights Root Seed")
	onlyKnown("the scope", setting, "Channels Initiators Fairness Faults Crashes ChannelBound Budgets")
	onlyKnown("the scope", setting.Faults, "Loss Dup Crash Restart Partition Cut")
	switch uids := strings.Split(plan.Instances.UIDs.String(), ","); {
	case !slices.Contains([]model.Channels{"", model.FIFO, model.Unordered}, setting.Channels),
		!slices.Contains([]model.Initiators{"", model.Everyone, model.AnySubset}, setting.Initiators),
		!slices.Contains([]model.Crashes{"", model.MidStep, model.Atomic}, setting.Crashes):
		symbolic.Refuse("proofs do not cover the setting %s", strings.Join(strings.Fields(
			string(setting.Channels)+" "+string(setting.Initiators)+" "+string(setting.Crashes)), ", "))
	case signature.Knows >= model.KnowsDirected<<1:
		symbolic.Refuse("a node knows something that proofs do not cover, such as an input")
	case m.UIDs && (plan.Instances.UIDs == topology.Identical() || len(slices.Compact(slices.Sorted(slices.Values(uids)))) < len(uids)):
		symbolic.Refuse("proofs do not cover equal UIDs")
	}
	switch {
	case m.Family == Machine:
	case plan.Class == topology.Rings:
		m.Family = Ring
	case plan.Class == topology.Birings:
		m.Family, m.Ways = Ring, 2
	case m.Sync:
		symbolic.Refuse("it runs in rounds on %s, and proofs cover rounds only on rings", plan.Class)
	case plan.Class == topology.Cliques && m.Addressed:
		m.Family = Clique
	case plan.Class == topology.Digraphs || plan.Class == topology.Graphs || plan.Class == topology.Cliques:
		m.Family = Broadcast
	default:
		symbolic.Refuse("proofs do not cover %s", plan.Class)
	}
	m.UIDs, m.Root = m.UIDs && (m.Family == Ring || m.Family == Broadcast), m.Root && m.Family == Ring
	m.State, m.Other = newLayout(signature.State, "state", m.Family == Clique), newLayout(other, otherName, false)
	return m
}

// Abstraction says, by the paths of fields, what a proof leaves out of states and messages. Any choice is sound.
type Abstraction struct {
	// Forget are taken to hold anything.
	Forget []string `json:"forget,omitempty"`
	// Clear must be overwritten before they are read.
	Clear []string `json:"clear,omitempty"`
	// Epochs are known only by their order.
	Epochs []string `json:"epochs,omitempty"`
	// Tallies are the shared counters of a machine.
	Tallies []string `json:"tallies,omitempty"`
	// Modulus splits a machine's n into cases: n = Modulus·m + a residue. Zero means 1.
	Modulus int `json:"modulus,omitempty"`
}

// System is a model with its source, under one abstraction. Its methods panic with a refusal.
type System struct {
	*Model
	Abstraction
	*symbolic.Interpreter
	// Audit has each result compared with what the compiled code does on sample values.
	Audit bool

	algorithm symbolic.Value
	steps     map[string][]Outcome
	moves     map[string][]Move
	results   map[string][]symbolic.Data
	failures  map[string][]failure
	functions map[*any]symbolic.Value
}

// Under returns the system of a model under an abstraction.
func (m *Model) Under(ctx context.Context, program *source.Program, a Abstraction) *System {
	if _, err := program.Type(reflect.TypeOf(m.Plan.Algorithm)); err != nil {
		symbolic.Refuse("%v", err)
	}
	const largestModulus = 60
	if a.Modulus < 0 || a.Modulus > largestModulus || len(a.Tallies) > symbolic.MaxTallies {
		symbolic.Refuse("a proof takes at most %d tallies, and divisors of n whose product is at most %d", symbolic.MaxTallies, largestModulus)
	}
	for i, path := range a.Tallies {
		if at := m.Other.Index(path); m.Family != Machine || at < 0 || !m.Other.Leaves[at].Wide() || slices.Index(a.Tallies, path) < i {
			symbolic.Refuse("%s cannot be a tally", path)
		}
	}
	if a.Epochs != nil && m.Family != Clique {
		symbolic.Refuse("only a complete network has epochs")
	}
	in := symbolic.New(ctx, program)
	return &System{
		Model: m, Abstraction: a, Interpreter: in, algorithm: in.Import(reflect.ValueOf(&m.Plan.Algorithm).Elem()),
		steps: map[string][]Outcome{}, moves: map[string][]Move{}, results: map[string][]symbolic.Data{},
		failures: map[string][]failure{}, functions: map[*any]symbolic.Value{},
	}
}

// abstract flattens a state or a message, and leaves out what the abstraction says.
func (s *System) abstract(r *symbolic.Run, layout Layout, v symbolic.Value) symbolic.Data {
	data := r.Flatten(v)
	for i, leaf := range layout.Leaves {
		switch x := r.Scalar(data[i]); {
		case leaf.Set():
		case slices.Contains(s.Tallies, leaf.Path):
		case slices.Contains(s.Clear, leaf.Path):
			data[i] = symbolic.Scalar{Kind: symbolic.Cleared, Int: int64(1 + slices.Index(s.Clear, leaf.Path))}
		case slices.Contains(s.Forget, leaf.Path), x.Kind == symbolic.Arrival,
			x.Kind == symbolic.Count && (s.Family != Machine || x.Form.HasTally()):
			data[i] = symbolic.Scalar{Kind: symbolic.Forgotten}
		case slices.Contains(s.Epochs, leaf.Path) && leaf.Wide() && x.Kind == symbolic.Exact && x.Int > 0 && x.Linear().Small():
			data[i] = symbolic.Scalar{Kind: symbolic.Later, Form: symbolic.Linear{x.Int}}
		}
	}
	return data
}
