package kernel

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/recount-checker/recount/model"
)

// Site is the node that a call runs on, and the coins that it flips.
type Site struct {
	Instance *model.Instance
	Position int
	Coins    *Coins
	_        struct{}
}

// Async is a [model.Async] with its types erased. Each handler returns the node's next state and what it sent.
type Async struct {
	Start   func(at Site) (Value, []Sent)
	Receive func(at Site, state Value, from model.Port, message Value) (Value, []Sent)
	// Timer and Timeout are nil for an algorithm without timeouts.
	Timer   func(state Value) model.Timer
	Timeout func(at Site, state Value) (Value, []Sent)
	// Restart is never nil: by default it runs Start.
	Restart   func(at Site, state Value) (Value, []Sent)
	signature Signature
}

// NewAsync erases an algorithm's types, or says why its states or messages are not plain data.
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
	handle := func(at Site, handler func(model.Outbox[M]) S) (Value, []Sent) {
		out := &outbox[M]{node: newNode(knows, at.Instance, at.Position, at.Coins), box: boxMessage}
		state := boxState(handler(out))
		return state, out.sent
	}
	p := &Async{
		signature: Signature{Kind: KindAsync, Knows: knows, State: reflect.TypeFor[S](), Message: reflect.TypeFor[M]()},
		Start:     func(at Site) (Value, []Sent) { return handle(at, algorithm.Start) },
		Receive: func(at Site, state Value, from model.Port, message Value) (Value, []Sent) {
			return handle(at, func(out model.Outbox[M]) S { return algorithm.Receive(state.(S), from, message.(M), out) })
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

func (p *Async) rules(*model.Instance, model.Setting) (rules, error) { return p, nil }
