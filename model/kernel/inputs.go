package kernel

import (
	"errors"
	"iter"
	"slices"
	"strconv"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/lts"
)

// ErrNoInput refuses inputs for an algorithm that reads none.
var ErrNoInput = errors.New("it takes no inputs: declare model.KnowsInput, or WithInput on a role")

// SettleInputs gives a program that takes inputs 0 and 1 unless the setting has others, and refuses inputs for any other.
func SettleInputs(program Program, setting *model.Setting) error {
	switch takes := program.Signature().Knows.Has(model.KnowsInput); {
	case takes && len(setting.Inputs) == 0:
		setting.Inputs = []int{0, 1}
	case !takes && len(setting.Inputs) > 0:
		return ErrNoInput
	}
	return nil
}

// InputsOf lists the values that a node's input can have. A node that takes none has just 0.
func (y *System) InputsOf(node int) []int {
	if !y.takesInput(node) {
		return []int{0}
	}
	return y.setting.Inputs
}

func (y *System) takesInput(node int) bool {
	roles := y.roles()
	return len(y.setting.Inputs) > 0 && (roles == nil || roles[roles.At(node, len(y.instance.UIDs))].TakesInput)
}

// Inputs lists those that a start gives, leaving out traitors and the nodes that take none.
func (o *Observed) Inputs() (inputs []int) {
	for node, input := range o.Action.Inputs {
		if o.System.takesInput(node) && !slices.Contains(o.After.Traitors, node) {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// given returns the instance as a node with an input sees it when it starts.
func (y *System) given(node, input int) *model.Instance {
	if len(y.setting.Inputs) == 0 {
		return &y.instance
	}
	instance := y.instance
	instance.Inputs = make([]int, len(instance.UIDs))
	instance.Inputs[node] = input
	return &instance
}

// starting is given for a starter, which takes its input as a message.
func (y *System) starting(node int, in *lts.Input) *model.Instance {
	input, _ := inputIn(in)
	return y.given(node, input)
}

type input int

func inputIn(in *lts.Input) (int, bool) {
	if len(in.Messages) == 0 {
		return 0, false
	}
	value, is := in.Messages[0].(input)
	return int(value), is
}

// addInputs has the starts take every combination of inputs.
func (y *System) addInputs(l *lowering) {
	if len(y.setting.Inputs) == 0 {
		return
	}
	for _, h := range l.Starters[len(l.Starters)-l.Processes:] {
		y.withEveryInput(h)
	}
	keeps := y.setting.Faults.Restart > 0 || l.Sleepers
	for _, r := range l.starts {
		fire := r.Fire
		r.Fire = func(f *lts.Frame, yield func(lts.Outcome) bool) {
			more, inner := true, *f
			y.combinations(f, nil, func(inputs []int) bool {
				inner.Caller = withInputs{f.Caller, inputs}
				fire(&inner, func(o lts.Outcome) bool {
					action := *ActionOf(o.Label)
					action.Inputs, o.Label = inputs, new(*o.Label)
					if o.Action = &action; keeps {
						o.Control = controlAfter(f, &o).with(func(c *Conditions) { c.Inputs = inputs })
					}
					more = yield(o)
					return more
				})
				return more
			})
		}
	}
}

// withEveryInput has a starter that is given no input react to each, so that an audit of it covers them all.
func (y *System) withEveryInput(h *lts.Handler) {
	run := h.Run
	h.Run = func(in *lts.Input, yield func(lts.Reaction) bool) {
		if _, given := inputIn(in); given {
			run(in, yield)
			return
		}
		each, more := *in, true
		for _, value := range y.InputsOf(h.Process) {
			if each.Messages = []Value{input(value)}; more {
				run(&each, func(r lts.Reaction) bool {
					r.Label = new(*r.Label)
					r.Name = strconv.Itoa(value)
					more = yield(r)
					return more
				})
			}
		}
	}
}

// combinations extends the inputs of the first nodes in every way, or in the one that the frame asks for.
func (y *System) combinations(f *lts.Frame, first []int, yield func([]int) bool) bool {
	node := len(first)
	if node == len(y.instance.UIDs) {
		return yield(slices.Clone(first))
	}
	values := y.InputsOf(node)
	if f.Control.Status(node) == Crashed { // A traitor's input does not matter.
		values = values[:1]
	}
	if want := wanted(f).Inputs; f.Want != nil && node < len(want) && slices.Contains(values, want[node]) {
		values = want[node : node+1]
	} else if f.Want != nil {
		return true
	} else if f.Draw != nil {
		values = values[f.Draw(len(values)):][:1]
	}
	return !slices.ContainsFunc(values, func(value int) bool { return !y.combinations(f, append(first, value), yield) })
}

// withInputs hands each starter its node's input.
type withInputs struct {
	lts.Caller
	inputs []int
}

func (w withInputs) React(h *lts.Handler, _ ...Value) []lts.Reaction {
	if h.Process == lts.None {
		return w.Caller.React(h)
	}
	return w.Caller.React(h, input(w.inputs[h.Process]))
}

func (w withInputs) Every(h *lts.Handler, _ ...Value) iter.Seq[*lts.Reaction] {
	return w.Caller.Every(h, input(w.inputs[h.Process]))
}
