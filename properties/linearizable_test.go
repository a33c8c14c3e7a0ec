package properties_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

type (
	request struct{ Kind, Key, Value int }
	answer  struct {
		OK    bool
		Value int
	}
	// object is a sequential one, whose state is a list of numbers.
	object func(state []int, in request) ([]int, answer)
)

func swapRegister(state []int, in request) ([]int, answer) {
	switch held := append(state, 0)[0]; {
	case in.Kind == 0:
		return state, answer{Value: held}
	case in.Kind == 1 || held == in.Value-1:
		return []int{in.Value}, answer{OK: true}
	default:
		return state, answer{}
	}
}

func queue(state []int, in request) ([]int, answer) {
	if in.Kind == 0 {
		return append(slices.Clip(state), in.Value), answer{}
	} else if len(state) == 0 {
		return state, answer{}
	}
	return state[1:], answer{true, state[0]}
}

func counter(state []int, in request) ([]int, answer) {
	sum := append(slices.Clip(state), 0)[0] + min(in.Kind, 1)*in.Value
	return []int{sum}, answer{Value: sum}
}

// model gives each key an object of its own.
func (o object) model() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return []int(nil) },
		Step: func(state, input, output any) (bool, any) {
			next, want := o(state.([]int), input.(request))
			return output.(answer) == want, next
		},
		Equal: func(a, b any) bool { return slices.Equal(a.([]int), b.([]int)) },
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byKey := map[int][]porcupine.Operation{}
			for _, operation := range history {
				key := operation.Input.(request).Key
				byKey[key] = append(byKey[key], operation)
			}
			return slices.Collect(maps.Values(byKey))
		},
	}
}

// history has three clients use an object that now and then answers wrongly.
func (o object) history(random *rand.Rand) (events []kernel.Emission, operations []porcupine.Operation) {
	var states [2][]int
	var pending [3]*porcupine.Operation
	for calls := 0; calls < 6 || pending != [3]*porcupine.Operation{}; {
		client := random.IntN(len(pending))
		switch operation := pending[client]; {
		case operation == nil && calls < 6:
			in := request{random.IntN(3), random.IntN(5) / 4, 1 + random.IntN(2)}
			pending[client], calls = &porcupine.Operation{Input: in, Call: int64(len(events))}, calls+1
			events = append(events, kernel.Emission{Process: client, Event: kernel.Freeze[any](model.Call{Input: in})})
		case operation == nil:
		case operation.Output == nil:
			var out answer
			in := operation.Input.(request)
			if states[in.Key], out = o(states[in.Key], in); random.IntN(6) == 0 {
				out.Value = random.IntN(3)
			}
			operation.Output = out
		default:
			operation.Return, pending[client] = int64(len(events)), nil
			operations = append(operations, *operation)
			events = append(events, kernel.Emission{Process: client, Event: kernel.Freeze[any](model.Return{Output: operation.Output})})
		}
	}
	return events, operations
}

// observe returns the observer's state after some events of three clients, and its complaint.
func observe(t *testing.T, p properties.Property, events []kernel.Emission) (state kernel.Value, complaint error) {
	t.Helper()
	network, err := topology.Linkless.Network(3)
	require.NoError(t, err)
	program, err := kernel.NewMachine(still{})
	require.NoError(t, err)
	sys, err := kernel.NewSystem(program, model.Instance{Network: network, UIDs: []model.UID{1, 2, 3}}, model.Setting{})
	require.NoError(t, err)
	c := p.Claim().Condition
	for i := range events {
		state = c.Monitor.Next(state, &kernel.Observed{System: sys, Action: new(kernel.Action), Emitted: events[i : i+1]})
	}
	return state, c.Check(&judge.Scene{Watched: state})
}

type still struct{ model.NoComponents[int] }

func (still) StartShared(int, model.Coin) int    { return 0 }
func (still) SharedMoves(int, func(string, int)) {}

func TestDifferentialTheObserverAgreesWithPorcupine(t *testing.T) {
	histories, legal := 150, map[bool]int{}
	if os.Getenv("RECOUNT_LONG") != "" {
		histories = 2100
	}
	for seed := range histories {
		o := []object{swapRegister, queue, counter}[seed%3]
		events, operations := o.history(rand.New(rand.NewPCG(uint64(seed), 0)))
		_, complaint := observe(t, properties.Linearizable(o.model()), events)
		require.Equal(t, porcupine.CheckOperations(o.model(), operations), complaint == nil, "seed %d", seed)
		legal[complaint == nil]++
	}
	assert.Greater(t, min(legal[true], legal[false]), histories/4)
}

func operate(client int, events ...any) (emitted []kernel.Emission) {
	for _, event := range events {
		if in, calls := event.(request); calls {
			event = model.Call{Input: in}
		} else {
			event = model.Return{Output: event}
		}
		emitted = append(emitted, kernel.Emission{Process: client, Event: kernel.Freeze(event)})
	}
	return emitted
}

func TestAnOperationThatNeverReturnsTakesEffectOnceOrNever(t *testing.T) {
	p, read, write := properties.Linearizable(object(swapRegister).model()), request{}, request{Kind: 1, Value: 7}
	for _, c := range []struct {
		first, second int
		legal         bool
	}{{0, 0, true}, {0, 7, true}, {7, 7, true}, {7, 0, false}, {0, 3, false}} {
		_, complaint := observe(t, p, slices.Concat(operate(0, write), operate(1, read, answer{Value: c.first}, read, answer{Value: c.second})))
		assert.Equal(t, c.legal, complaint == nil, c)
	}
}

func TestHistoriesWithOneFutureMerge(t *testing.T) {
	p, done := properties.Linearizable(object(swapRegister).model()), answer{OK: true}
	one, two := request{Kind: 1, Value: 1}, request{Kind: 1, Value: 2}
	short, _ := observe(t, p, operate(0, one, done))
	long, _ := observe(t, p, slices.Concat(operate(1, two, done), operate(2, one, done), operate(0, two, done, one, done)))
	other, _ := observe(t, p, operate(0, one, done, two, done))
	assert.Equal(t, short, long)
	assert.NotEqual(t, short, other)
}

// judged returns what a check makes of a history: "legal", "violation", or "error" if it cannot be judged.
func judged(t *testing.T, p properties.Property, events ...[]kernel.Emission) string {
	t.Helper()
	all := slices.Concat(events...)
	if _, complaint := observe(t, p, all); complaint == nil {
		return "legal"
	} else if err := kernel.Guard(func() { p.Claim().Confirm([]kernel.Step{{Emitted: all}}, new(judge.Violation)) }); err != nil {
		require.ErrorContains(t, err, "let Step accept nil")
		return "error"
	}
	return "violation"
}

func TestAnOutputThatCannotBeGuessedIsNeverAViolation(t *testing.T) {
	type stored struct{}
	receipt := func(held int) string { return fmt.Sprint("receipt ", held+7) }
	// Each is the Step of an operation that adds 7. It has not returned when a read sees the sum, which is legal.
	for want, adds := range map[string][]func(held int, output any) (bool, any){
		"legal": {
			func(held int, output any) (bool, any) { return output == nil || output == receipt(held), held + 7 },
			func(held int, output any) (bool, any) {
				if output != held+8 {
					return false, nil
				}
				return true, held + 7
			},
		},
		"error": {
			func(held int, output any) (bool, any) { return output.(stored) == stored{}, held + 7 },
			func(held int, output any) (bool, any) { return output == receipt(held), held + 7 },
			func(held int, output any) (bool, any) {
				if output != receipt(held) {
					return false, held
				}
				return true, held + 7
			},
			func(held int, output any) (bool, any) {
				if output == false { // It may also fail.
					return true, held
				}
				return output == receipt(held), held + 7
			},
		},
	} {
		for i, add := range adds {
			sum := porcupine.Model{Init: func() any { return 0 }, Step: func(state, input, output any) (bool, any) {
				if input.(request).Kind == 1 {
					return add(state.(int), output)
				}
				return output.(answer).Value == state, state
			}}
			adding, seen := operate(0, request{Kind: 1, Value: 7}), operate(1, request{}, answer{Value: 7})
			assert.Equal(t, want, judged(t, properties.Linearizable(sum), adding, seen), i)
			assert.Equal(t, "legal", judged(t, properties.Linearizable(sum, stored{}, receipt(0)), adding, seen), i)
			assert.Equal(t, "violation", judged(t, properties.Linearizable(sum), operate(2, request{}), seen), i)
		}
	}
}

func TestAnOperationThatBlocksExcusesNothing(t *testing.T) {
	for i, acquires := range []func(held bool, output any) bool{
		func(held bool, _ any) bool { return !held },
		func(held bool, output any) bool { return output.(bool) && !held },
		func(held bool, output any) bool { return !held && output.(bool) },
	} {
		lock := properties.Linearizable(porcupine.Model{
			Init: func() any { return false },
			Step: func(held, _, output any) (bool, any) { return acquires(held.(bool), output), true },
		})
		assert.Equal(t, "violation", judged(t, lock, operate(0, request{}, true), operate(1, request{}), operate(2, request{}, true)), i)
	}
}
