package kernel

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/lts"
)

// Machine is a [model.Machine] with its types erased.
type Machine struct {
	StartShared func(n int, coins *Coins) Value
	Start       func(instance *model.Instance, position int, coins *Coins) Value
	// offers lists those of a component, or for a nil local the shared ones. Trial is as in lts.Input.
	offers func(local, shared Value, trial *any) []Offer
	// Optional lists the names of the moves that fairness does not force.
	Optional  []string
	signature Signature
	// labels holds each [moveFamily]. It is kept for all instances, since few moves serve very many states.
	labels *sync.Map
}

// Offer is an enabled move of a machine, and its result. Local is nil for a shared move.
type Offer struct {
	Name          string
	Local, Shared Value
	_             struct{}
}

// NewMachine erases a machine's types, or says why its states are not plain data.
func NewMachine[L, G comparable](machine model.Machine[L, G]) (*Machine, error) {
	boxLocal, localErr := Boxer[L]()
	boxShared, sharedErr := Boxer[G]()
	if err := errors.Join(localErr, sharedErr); err != nil {
		return nil, err
	}
	knows := machine.Knows()
	return &Machine{
		signature:   Signature{Kind: KindMachine, Knows: knows, State: reflect.TypeFor[L](), Shared: reflect.TypeFor[G]()},
		labels:      new(sync.Map),
		StartShared: func(n int, coins *Coins) Value { return boxShared(machine.StartShared(n, newCoin(coins))) },
		Start: func(instance *model.Instance, position int, coins *Coins) Value {
			return boxLocal(machine.Start(newNode(knows, instance, position, coins)))
		},
		offers: func(local, shared Value, trial *any) []Offer {
			list := newOfferList[L, G](trial, boxLocal, boxShared)
			if local == nil {
				defer Calling("SharedMoves", nil, shared).Release()
				machine.SharedMoves(shared.(G), list.offerShared)
			} else {
				defer Calling("Moves", local, shared).Release()
				machine.Moves(local.(L), shared.(G), list.offer)
			}
			return list.offers
		},
	}, nil
}

// SharedMoves lists the offers that involve no component, in the order made.
func (p *Machine) SharedMoves(shared Value) []Offer { return p.offers(nil, shared, nil) }

// Moves lists a component's offers, in the order made.
func (p *Machine) Moves(local, shared Value) []Offer { return p.offers(local, shared, nil) }

// Signature describes the program.
func (p *Machine) Signature() Signature { return p.signature }

func (p *Machine) rules(_ *model.Instance, setting model.Setting) (rules, error) {
	if setting.Faults.Total() > 0 {
		return nil, errors.New("a machine has no network for faults to strike: write them as its own moves")
	}
	return p, nil
}

func (p *Machine) lower(y *System, l *lowering) {
	components := l.atEachNode("Start", func(node int, in *lts.Input, coins *Coins) Value {
		return p.Start(y.starting(node, in), node, coins)
	})
	shared := flipping("StartShared", lts.None, func(_ *lts.Input, coins *Coins) lts.Reaction {
		return lts.Reaction{Label: &lts.Label{Process: lts.None}, Shared: p.StartShared(l.Processes, coins)}
	})
	shared.Shared, l.Starters = true, append([]*lts.Handler{shared}, components...)
	l.addStart(false, func(f *lts.Frame, yield func(lts.Outcome) bool) {
		together(lts.Outcome{Label: Action{Verb: Start}.label()}, reactAll(f, l.Starters), func(o lts.Outcome) bool {
			o.Shared, o.Writes = o.Writes[0].Shared, o.Writes[1:]
			if bound := y.beyondShared(o.Shared); bound != "" {
				o.Label = new(*o.Label)
				o.Beyond = bound
			}
			return yield(o)
		})
	})
	for node := lts.None; node < l.Processes; node++ {
		for _, optional := range []bool{false, true}[:1+min(len(p.Optional), 1)] {
			l.add(&rule{action: Action{Verb: Move, Node: node}, Rule: lts.Rule{
				Group: node, Optional: optional, Takes: lts.None, Handler: p.moves(y, node, optional),
			}})
		}
	}
}

// beyondShared names the first bound that a shared value breaks, or returns "".
func (y *System) beyondShared(shared Value) string {
	for i := range y.bounds {
		if bound := &y.bounds[i]; bound.Shared != nil && !bound.Shared(shared) {
			return bound.Name
		}
	}
	return ""
}

// moves returns the handler of a component's moves, or of the shared ones: the fair or the optional.
func (p *Machine) moves(y *System, node int, optional bool) *lts.Handler {
	h := &lts.Handler{Name: "Moves", Process: node, Link: lts.None, Shared: true, Anywhere: true}
	if node == lts.None {
		h.Name = "SharedMoves"
	}
	if optional {
		h.Variant = 1
	}
	families := &moveFamilies{node: node, optional: optional, all: p.labels}
	h.Run = func(in *lts.Input, yield func(lts.Reaction) bool) {
		want, _ := in.Want.(*Action)
		all := p.offers(in.Local, in.Shared, in.Trial)
		if p.Optional != nil {
			all = slices.DeleteFunc(all, func(offer Offer) bool { return slices.Contains(p.Optional, offer.Name) != optional })
		}
		drawn, _ := drawn(in, len(all))
		var earlier nameCounts
		for i := range all {
			offer := &all[i]
			index := earlier.add(offer.Name)
			if i < drawn || want != nil && (want.Index != index || want.Name != offer.Name) {
				continue
			}
			label := families.of(offer.Name, y.beyondShared(offer.Shared)).label(index, offer.Local == in.Local && offer.Shared == in.Shared)
			if !yield(lts.Reaction{Label: label, Local: offer.Local, Shared: offer.Shared}) {
				return
			}
		}
	}
	return h
}
