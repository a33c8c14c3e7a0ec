package properties

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Linearizable claims that the clients' operations are linearizable for a sequential object (Herlihy and Wing, 1990). A
// client emits a [model.Call] as it begins an operation and a [model.Return] as that ends, one operation at a time.
//
// An operation that has not returned may or may not have taken effect. To learn what effect, recount tries the
// object's Step on nil, and on outputs made from the parts of the state, the input and the latest output. If operations
// have outputs of different types, give an example of each. Where a history's verdict rests on an output that
// cannot be guessed, the check ends with an error, which a Step that accepts nil avoids.
func Linearizable(object porcupine.Model, exampleOutputs ...any) Property {
	o := sequentialObject{Model: object, examples: exampleOutputs}
	monitor := watching(func(step *kernel.Observed) bool { return len(step.Emitted) > 0 || step.Action.Restarts() }, o.observe)
	monitor.Anonymous = true
	p := onceBegun("linearizable", monitor, func(l linearizations) (bool, failure) { return l.Returned, l.failure })
	if p.claim.Confirm = o.confirm; object.Init == nil || object.Step == nil && object.StepContext == nil {
		return p.refuse("its porcupine.Model needs Init and Step")
	}
	return p.Stating("every history of operations is linearizable")
}

// sequentialObject runs a porcupine.Model on frozen values, so that a Step that changes its state harms nothing.
type sequentialObject struct {
	porcupine.Model
	examples []any
}

func (o sequentialObject) step(state, input kernel.Frozen, output any) (bool, kernel.Frozen) {
	var legal bool
	var next any
	if o.Step != nil {
		legal, next = o.Step(state.Thaw(), input.Thaw(), output)
	} else {
		legal, next = o.StepContext(context.Background(), state.Thaw(), input.Thaw(), output)
	}
	return legal, kernel.Freeze(next)
}

func (o sequentialObject) equal(a, b kernel.Frozen) bool {
	return a == b || o.Equal != nil && o.Equal(a.Thaw(), b.Thaw())
}

// together reports whether the model's partition puts two operations on one object.
func (o sequentialObject) together(a, b kernel.Frozen) bool {
	switch {
	case a == b:
		return true
	case o.Partition != nil:
		parts := o.Partition([]porcupine.Operation{{Input: a.Thaw(), Return: 1}, {Input: b.Thaw(), Call: 2, Return: 3}})
		return slices.ContainsFunc(parts, func(part []porcupine.Operation) bool { return len(part) == 2 })
	case o.PartitionEvent != nil:
		parts := o.PartitionEvent([]porcupine.Event{{Value: a.Thaw()}, {Value: b.Thaw(), Id: 1}})
		return slices.ContainsFunc(parts, func(part []porcupine.Event) bool { return len(part) == 2 })
	}
	return true
}

// unreturned is the output of an operation that has none yet.
type unreturned struct{}

// confirm has Porcupine judge the history that the observer refused, and adds that to the violation.
func (o sequentialObject) confirm(steps []kernel.Step, found *judge.Violation) {
	var history []porcupine.Operation
	var outputs []kernel.Frozen
	latest, clock := map[int]int{}, int64(0)
	for i, step := range steps {
		for _, emitted := range step.Emitted {
			clock++
			if call, is := kernel.Open[model.Call](emitted.Event); is {
				latest[emitted.Process] = len(history)
				history = append(history, porcupine.Operation{Input: kernel.Freeze(call.Input), Call: clock, Output: unreturned{}, Return: 1 << 62})
				found.History = append(found.History, judge.Operation{Node: emitted.Process, Call: i, Return: -1, Text: o.describeCall(call.Input)})
			} else if ended, is := kernel.Open[model.Return](emitted.Event); is {
				operation, shown := &history[latest[emitted.Process]], &found.History[latest[emitted.Process]]
				operation.Output, operation.Return, shown.Return = kernel.Freeze(ended.Output), clock, i
				input := operation.Input.(kernel.Frozen).Thaw()
				shown.Text = cmp.Or(o.describe(input, ended.Output), fmt.Sprintf("%+v → %+v", input, ended.Output))
				outputs = append(outputs, kernel.Freeze(ended.Output))
			}
		}
	}
	effects := &effectsSought{sequentialObject: o, outputs: outputs, states: []kernel.Frozen{kernel.Freeze(o.Init())}}
	if porcupine.CheckOperations(o.withUnreturned(effects.guessed), history) ||
		porcupine.CheckOperations(o.withUnreturned(effects.possible), history) {
		panic(&kernel.ModelError{Cause: "a history cannot be judged, since it may rest on the effect of an operation before that " +
			"returned, and recount could not guess the output: let Step accept nil as the output of every operation, leaving the " +
			"state as it is where the operation would block, or give Linearizable an example of each type of output"})
	}
}

// describeCall asks for no output, on which many models panic.
func (o sequentialObject) describeCall(input any) string {
	return cmp.Or(o.describe(input, nil), fmt.Sprintf("%+v", input))
}

// describe returns the model's words for an operation, or "" if it has none.
func (o sequentialObject) describe(input, output any) string {
	defer func() { _ = recover() }()
	return o.DescribeOperation(input, output)
}

// withUnreturned returns the model on frozen values, in which an operation that has not returned may have some effects.
func (o sequentialObject) withUnreturned(effects func(state, input kernel.Frozen) []kernel.Frozen) porcupine.Model {
	return (&porcupine.NondeterministicModel{
		Init: func() []any { return []any{kernel.Freeze(o.Init())} },
		Step: func(state, input, output any) (next []any) {
			if state == any(anyState) {
				return []any{anyState}
			} else if known, returned := output.(kernel.Frozen); !returned {
				for _, s := range effects(state.(kernel.Frozen), input.(kernel.Frozen)) {
					next = append(next, s)
				}
			} else if legal, s := o.step(state.(kernel.Frozen), input.(kernel.Frozen), known.Thaw()); legal {
				next = append(next, s)
			}
			return next
		},
		Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
			for _, operation := range history {
				i := slices.IndexFunc(parts, func(part []porcupine.Operation) bool {
					return o.together(part[0].Input.(kernel.Frozen), operation.Input.(kernel.Frozen))
				})
				if i < 0 {
					i, parts = len(parts), append(parts, nil)
				}
				parts[i] = append(parts[i], operation)
			}
			return parts
		},
	}).ToModel()
}
