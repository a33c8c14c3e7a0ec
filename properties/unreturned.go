package properties

import (
	"reflect"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model/kernel"
)

// A porcupine.Model gives an operation's effect only for its output, so that of an operation which has not returned
// must be found by guessing the output.

// guesses is what came of trying outputs for one operation in one state.
type guesses struct {
	// states are those that it could leave. The first is the state as it is, which also stands for never taking effect.
	states []kernel.Frozen
	// hints are the state, the input, and the states that Step returned as it refused an output.
	hints    []kernel.Frozen
	accepted bool
}

type ruling int

const (
	refuses ruling = iota
	accepts
	panics // The output is of another type than the operation's.
)

func (o sequentialObject) try(state, input kernel.Frozen, output any) (r ruling, next kernel.Frozen) {
	defer func() {
		if recover() != nil {
			r = panics
		}
	}()
	legal, next := o.step(state, input, output)
	if legal {
		return accepts, next
	}
	return refuses, next
}

// guess tries nil, and outputs made from the parts of the state, the input and some known outputs. If it is to be
// thorough, or finds nothing, it goes on to numbers computed from those.
func (o sequentialObject) guess(state, input kernel.Frozen, outputs []kernel.Frozen, thorough bool) guesses {
	for _, example := range o.examples {
		outputs = append(slices.Clip(outputs), kernel.Freeze(example))
	}
	g := guesses{states: []kernel.Frozen{state}, hints: []kernel.Frozen{state, input}}
	tryAll := func(parts []kernel.Frozen) (tried []any) {
		tried = append(kernel.Guesses(parts, outputs), nil)
		for _, output := range tried {
			r, next := o.try(state, input, output)
			if g.accepted = g.accepted || r == accepts; r == accepts && !slices.Contains(g.states, next) {
				g.states = append(g.states, next)
			} else if r == refuses && !slices.Contains(g.hints, next) {
				g.hints = append(g.hints, next)
			}
		}
		return tried
	}
	tried := tryAll(g.hints)
	if len(g.hints) > 2 { // An output may be part of the next state, which a Step often returns even when it refuses.
		tried = tryAll(g.hints)
	}
	if thorough || !g.accepted {
		tryAll(slices.Concat(g.hints, computed(tried)))
	}
	return g
}

// computed lists the sums and differences of two of the integers among some values, or of one and 1, in each of their types.
func computed(values []any) (results []kernel.Frozen) {
	const mostOperands = 12
	operands := []int64{1}
	var types []reflect.Type
	for _, value := range values {
		if v := reflect.ValueOf(value); v.CanInt() || v.CanUint() {
			if n := v.Convert(reflect.TypeFor[int64]()).Int(); len(operands) < mostOperands && !slices.Contains(operands, n) {
				operands = append(operands, n)
			}
			if !slices.Contains(types, v.Type()) {
				types = append(types, v.Type())
			}
		}
	}
	for _, t := range types {
		for _, a := range operands {
			for _, b := range operands {
				for _, n := range []int64{a + b, a - b} {
					results = append(results, kernel.Freeze(reflect.ValueOf(n).Convert(t).Interface()))
				}
			}
		}
	}
	return results
}

// anyState stands for the state after an effect that is not known. Every operation is legal in it.
var anyState = kernel.Freeze(unreturned{})

// effectsSought gives Porcupine the effects of one history's unreturned operations. It is called from a goroutine for
// each part of the history.
type effectsSought struct {
	sequentialObject
	outputs []kernel.Frozen
	lock    sync.Mutex
	// states are those that guessed has met.
	states []kernel.Frozen
}

func (e *effectsSought) guessed(state, input kernel.Frozen) []kernel.Frozen {
	e.lock.Lock()
	defer e.lock.Unlock()
	if !slices.Contains(e.states, state) {
		e.states = append(e.states, state)
	}
	return e.guess(state, input, e.outputs, true).states
}

// possible adds anyState where the guesses may have missed the operation's effect: Step accepted none of them, or
// only such as change nothing while it hinted at a change.
func (e *effectsSought) possible(state, input kernel.Frozen) []kernel.Frozen {
	g := e.guess(state, input, e.outputs, true)
	hinted := len(g.states) == 1 && slices.ContainsFunc(g.hints[2:], func(next kernel.Frozen) bool {
		v := reflect.ValueOf(next.Thaw())
		return v.IsValid() && !v.IsZero() && !e.equal(state, next)
	})
	if g.accepted && !hinted || e.triedAll(state, input) {
		return g.states
	}
	return append(g.states, anyState)
}

// triedAll reports whether no other output could have another effect. It asks how Step treats an output of a type
// that no model knows.
func (e *effectsSought) triedAll(state, input kernel.Frozen) bool {
	on := func(state kernel.Frozen, output any) ruling {
		r, _ := e.try(state, input, output)
		return r
	}
	switch foreign := on(state, unreturned{}); {
	case foreign == accepts || on(state, nil) == accepts:
		return true
	case foreign == panics:
		return on(state, true) != panics // The output is a bool.
	}
	// A Step that elsewhere asserts the output's type, or ignores it, has refused here without a look: the operation blocks.
	return slices.ContainsFunc(e.states, func(other kernel.Frozen) bool { return on(other, unreturned{}) != refuses })
}
