package properties

import (
	"errors"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// watching returns the monitor whose state is a Q, which starts as the zero Q. Next sees the start, and each step that
// matters.
func watching[Q any](matters func(*kernel.Observed) bool, next func(*Q, *kernel.Observed)) *kernel.Monitor {
	return &kernel.Monitor{Next: func(state kernel.Value, step *kernel.Observed) kernel.Value {
		if state != nil && !matters(step) {
			return state
		}
		q := opened[Q](state)
		next(&q, step)
		return kernel.Freeze(q)
	}}
}

// watched is the condition that check accepts the state of a monitor.
func watched[Q any](monitor *kernel.Monitor, check func(Q) error) Condition {
	return Condition{erased: &judge.Condition{
		Monitor: monitor, View: seeNothing, Check: func(scene *judge.Scene) error { return check(opened[Q](scene.Watched)) },
	}}
}

// failure is an error as a monitor keeps it.
type failure struct {
	Failed  bool
	Message string
	Nodes   []int
}

// failed keeps an error, with those of so many nodes that it blames.
func failed(err error, nodes int) (f failure) {
	if blame, named := errors.AsType[*judge.Blame](err); named {
		for position := range nodes {
			if blame.AtFault(position) {
				f.Nodes = append(f.Nodes, position)
			}
		}
	}
	f.Failed, f.Message = true, err.Error()
	return f
}

func (f failure) err() error {
	if !f.Failed {
		return nil
	}
	return &judge.Blame{Reason: f.Message, AtFault: func(position int) bool { return slices.Contains(f.Nodes, position) }}
}

func needsMessages(signature kernel.Signature) error {
	if signature.Kind != kernel.KindAsync {
		return errors.New("it applies to actors and asynchronous algorithms only")
	}
	return nil
}

func signal[T any](what string) *judge.Signal {
	return &judge.Signal{Name: what + " of type " + reflect.TypeFor[T]().String(), Is: func(v kernel.Value) bool {
		_, is := kernel.Open[T](v)
		return is
	}}
}

// ofEvents returns the monitor that passes each emitted event of type E to next.
func ofEvents[Q, E any](next func(q *Q, from model.NodeID, event E)) *kernel.Monitor {
	monitor := watching(func(step *kernel.Observed) bool { return len(step.Emitted) > 0 }, func(q *Q, step *kernel.Observed) {
		for _, emitted := range step.Emitted {
			if event, is := kernel.Open[E](emitted.Event); is {
				next(q, model.NodeID(emitted.Process+1), event)
				step.Single(emitted.Process, emitted.Event, kernel.Freeze(*q))
			}
		}
	})
	monitor.Anonymous = true
	return monitor
}

// History is the condition that check accepts a summary of the events that nodes have emitted. The summary starts as the
// zero H, and next updates it with each event of type E, in order. It is ordinary Go data. Keep in it only what check
// needs, since runs merge only where their summaries are equal. If no such event is ever emitted, the check is vacuous.
func History[H, E any](next func(summary *H, from model.NodeID, event E), check func(summary H) error) Condition {
	c := watched(ofEvents(next), check)
	c.erased.Needs, c.erased.Awaits = needsMessages, signal[E]("event")
	c.erased.Awaits.Emitted = true
	return c
}

// Monitor claims that next accepts every event of type E that a node emits. It keeps a summary, as in [History]. If no
// such event is ever emitted, the check is vacuous.
func Monitor[H, E any](name string, next func(summary *H, from model.NodeID, event E) error) Property {
	type state struct {
		Summary H
		Began   bool
		failure
	}
	monitor := ofEvents(func(q *state, from model.NodeID, event E) {
		if q.Failed {
			return
		} else if err := next(&q.Summary, from, event); err != nil {
			*q = state{failure: failure{Failed: true, Message: err.Error(), Nodes: []int{int(from) - 1}}}
		}
		q.Began = true
	})
	return onceBegun(name, monitor, func(q state) (bool, failure) { return q.Began, q.failure })
}

// onceBegun claims that a monitor of emitted events never fails, given that it has begun.
func onceBegun[Q any](name string, monitor *kernel.Monitor, status func(Q) (begun bool, f failure)) Property {
	sound := watched(monitor, func(q Q) error { _, f := status(q); return f.err() })
	sound.erased.Needs = needsMessages
	return Invariant(name, sound).Given(watched(monitor, func(q Q) error {
		if begun, _ := status(q); !begun {
			return errors.New("it has had no event to judge")
		}
		return nil
	}))
}
