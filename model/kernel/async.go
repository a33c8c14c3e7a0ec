package kernel

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/internal/value"
)

// Site is the node that a call runs on, and the coins that it flips.
type Site struct {
	Instance *model.Instance
	Position int
	Coins    *Coins
	// Emitted, if set, collects what the call emits.
	Emitted *[]Emission
	// Searching is as in lts.Frame.
	Searching bool
	_         struct{}
}

func (at Site) emit(event any) {
	if event == nil {
		fail("the algorithm emits nil")
	} else if at.Emitted != nil {
		*at.Emitted = append(*at.Emitted, Emission{Process: at.Position, Event: Freeze(event)})
	}
}

// Async is a set of actors with their types erased. Each handler returns the node's next state and what it sent. A
// [model.Async] is the case of one role, whose nodes know each other by ports and have at most a timer for an event.
type Async struct {
	Start   func(at Site) (Value, []Sent)
	Receive func(at Site, state Value, from model.Port, message Value) (Value, []Sent)
	// Timer and Timeout are nil for an algorithm without timeouts.
	Timer   func(state Value) model.Timer
	Timeout func(at Site, state Value) (Value, []Sent)
	// Restart is never nil: by default it runs Start.
	Restart func(at Site, state Value) (Value, []Sent)
	// Events lists those that a node declares in a state, by name. It is nil if no role has any.
	Events func(at Site, state Value) []Declared
	// Roles is nil for an algorithm on ports.
	Roles     Roles
	signature Signature
}

// Declared is an event of one state.
type Declared struct {
	Name              string
	Optional, Enabled bool
	Fire              func(at Site) (Value, []Sent)
	_                 struct{}
}

// NewAsync adapts an algorithm on ports, or says why its states or messages are not plain data.
func NewAsync[S, M comparable](algorithm model.Async[S, M]) (*Async, error) {
	boxState, stateErr := Boxer[S]()
	boxMessage, messageErr := Boxer[M]()
	timed, hasTimer := algorithm.(model.Timed[S, M])
	restarter, hasRestart := algorithm.(model.Restarter[S, M])
	if err := errors.Join(stateErr, messageErr, nearMiss(algorithm, hasTimer, "Timed", "Timer", "Timeout"),
		nearMiss(algorithm, hasRestart, "Restarter", "Restart")); err != nil {
		return nil, err
	}
	knows := algorithm.Knows()
	open := func(at Site) *outbox[M] {
		return &outbox[M]{node: newNode(knows, at.Instance, at.Position, at.Coins), at: at, box: boxMessage}
	}
	handle := func(at Site, handler func(model.Outbox[M]) S) (Value, []Sent) {
		out := open(at)
		state := boxState(handler(out))
		return state, out.sent
	}
	hasFloats, _ := value.CheckType(reflect.TypeFor[S]())
	p := &Async{
		signature: Signature{Kind: KindAsync, Knows: knows, State: reflect.TypeFor[S](), Message: reflect.TypeFor[M]()},
		Start:     func(at Site) (Value, []Sent) { return handle(at, algorithm.Start) },
		Receive: func(at Site, state Value, from model.Port, message Value) (Value, []Sent) {
			out := open(at)
			// Most messages change nothing, and that needs no new box. With floats, == would take -0 for 0.
			if next := algorithm.Receive(state.(S), from, message.(M), out); hasFloats || next != state.(S) {
				state = boxState(next)
			}
			return state, out.sent
		},
		Restart: func(at Site, state Value) (Value, []Sent) {
			if !hasRestart {
				return handle(at, algorithm.Start)
			}
			return handle(at, func(out model.Outbox[M]) S { return restarter.Restart(state.(S), out) })
		},
	}
	if hasTimer {
		p.Timer = Watched("Timer", func(state Value) model.Timer { return timed.Timer(state.(S)) })
		p.Timeout = func(at Site, state Value) (Value, []Sent) {
			return handle(at, func(out model.Outbox[M]) S { return timed.Timeout(state.(S), out) })
		}
	}
	return p, nil
}

// nearMiss catches an optional interface with a mistyped or missing method, whose behaviour would go unchecked.
func nearMiss(algorithm any, implements bool, optional string, methods ...string) error {
	t := reflect.TypeOf(algorithm)
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	for _, method := range methods {
		if _, has := t.MethodByName(method); has && !implements {
			return &ModelError{Cause: fmt.Sprintf("%T has a method %s but is not a model.%s: "+
				"check the signatures and receivers of %v", algorithm, method, optional, methods)}
		}
	}
	return nil
}

// Signature describes the program.
func (p *Async) Signature() Signature { return p.signature }

func (p *Async) rules(instance *model.Instance, _ model.Setting) (_ rules, err error) {
	if p.Roles != nil {
		if *instance, err = p.Roles.instance(*instance); err != nil {
			return nil, err
		}
	}
	return p.renewed()
}
