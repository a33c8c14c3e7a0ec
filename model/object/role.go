// Package object makes a role of any deterministic, single-threaded Go value, which need not be copyable.
//
// A local state is known by a history of inputs that leads to it. To take a step, the package builds a fresh object and
// replays that history, unless it still has one to which the steps since wrote nothing. Histories whose objects have the same
// deep encoding are one state, and an audit tests that they do behave alike.
//
// The package is for recount's own engines. It is no part of the promised API, and changes freely.
package object

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/internal/deep"
	"github.com/recount-checker/recount/model/kernel"
)

// State is an object's local state.
type State struct {
	View kernel.Frozen `recount:"inline"`
	// digest names its encoding, and so is the same in every process.
	digest string
	// Panic, if set, says how the object's last step panicked. The rest is then as it was before that step.
	Panic string `recount:"omitzero"`
}

// Type implements kernel.Thawer.
func (s State) Type() reflect.Type { return s.View.Type() }

// Thaw implements kernel.Thawer.
func (s State) Thaw() any { return s.View.Thaw() }

func (s State) name() [2]string { return [2]string{s.digest, s.Panic} }

// kind is what all the objects of a role share, in every system.
type kind struct {
	name      string
	construct func(model.Context) model.Actor
	view      func(model.Actor) kernel.Frozen
	leftOut   []string
	encoder   *deep.Encoder
	// replays counts those made, and probes the looks for a goroutine.
	replays, probes atomic.Int64
	serial          sync.Mutex
	// strays says that an object has used its context between steps.
	strays    atomic.Bool
	pathsOnce sync.Once
	pathsErr  error
}

// NewRole erases the type of an object, whose states leave out the fields with the given paths.
func NewRole[V any, A model.Object[V]](name string, count int, construct func(model.Context) A, leftOut []string) (kernel.Role, error) {
	like, err := kernel.NewRole(name, count, construct)
	if err != nil {
		return like, err
	} else if reflect.TypeFor[V]().Kind() == reflect.Interface {
		return like, fmt.Errorf("role %s: its View must return one type, and not the interface %s", name, reflect.TypeFor[V]())
	}
	k := &kind{
		name: name, leftOut: leftOut, encoder: deep.New(leftOut...),
		construct: func(ctx model.Context) model.Actor { return construct(ctx) },
		view:      func(o model.Actor) kernel.Frozen { return kernel.Freeze(o.(A).View()) },
	}
	like.State = reflect.TypeFor[V]()
	return k.bind(like), nil
}

// bind gives a role histories of its own.
func (k *kind) bind(role kernel.Role) kernel.Role {
	all := &nodes{kind: k}
	role.Start = func(ctx *kernel.Context) kernel.Value { return all.of(ctx).step(ctx, nil, trigger{verb: kernel.Start}) }
	role.Receive = func(ctx *kernel.Context, state kernel.Value, from model.NodeID, message kernel.Value) kernel.Value {
		return all.of(ctx).step(ctx, state, trigger{verb: kernel.Deliver, from: from, message: message.(kernel.Frozen)})
	}
	if role.Restart != nil {
		role.Restart = func(ctx *kernel.Context, state kernel.Value) kernel.Value {
			return all.of(ctx).step(ctx, state, trigger{verb: kernel.Restart})
		}
	}
	if role.Events != nil {
		role.Events = func(ctx *kernel.Context, state kernel.Value) (events []kernel.RoleEvent) {
			n := all.of(ctx)
			for i, declared := range n.find(state).events {
				events = append(events, kernel.RoleEvent{
					Name: declared.Name, Optional: declared.Optional, Enabled: declared.Enabled,
					Fire: func(ctx *kernel.Context) kernel.Value {
						return n.step(ctx, state, trigger{verb: kernel.Event, name: declared.Name, index: i})
					},
				})
			}
			return events
		}
	}
	unseen := append(slices.Clip(k.leftOut), "loggers, globals or what funcs capture")
	role.Objects = &kernel.Objects{
		Assumes: "assuming that no step of " + k.name + " depends on " + strings.Join(unseen, ", "),
		Renew:   k.bind, Audit: all.audit, Advise: all.advise,
	}
	return role
}

// nodes are the objects of one role in one system.
type nodes struct {
	*kind
	// byPlace holds a *node for each position and number of actors.
	byPlace sync.Map
}

func (all *nodes) of(ctx *kernel.Context) *node {
	place := [2]int{ctx.Site.Position, ctx.Site.Instance.Network.Size()}
	n, known := all.byPlace.Load(place)
	if !known {
		n, _ = all.byPlace.LoadOrStore(place, &node{
			kind: all.kind, identity: ctx, label: ctx.Site.Instance.Label(ctx.Site.Position),
			states: map[[2]string]*state{}, edges: map[edgeKey]*edge{}, inputs: map[trigger]*input{}, idle: map[*state]*instance{},
		})
	}
	return n.(*node)
}
