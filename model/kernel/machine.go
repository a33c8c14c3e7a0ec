package kernel

import (
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Machine is a [model.Machine] with its types erased.
type Machine struct {
	StartShared func(n int, coins *Coins) Value
	Start       func(instance *model.Instance, position int, coins *Coins) Value
	// SharedMoves and Moves list the offers in the order made.
	SharedMoves func(shared Value) []Offer
	Moves       func(local, shared Value) []Offer
	signature   Signature
}

// Offer is an enabled move of a machine, and its result. Index counts the earlier offers of the same name. Local is
// nil for a shared move.
type Offer struct {
	Name          string
	Index         int
	Local, Shared Value
	_             struct{}
}

func addOffer(offers []Offer, name string, local, shared Value) []Offer {
	index := len(where(len(offers), func(i int) bool { return offers[i].Name == name }))
	return append(offers, Offer{Name: name, Index: index, Local: local, Shared: shared})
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
		StartShared: func(n int, coins *Coins) Value { return boxShared(machine.StartShared(n, newCoin(coins))) },
		Start: func(instance *model.Instance, position int, coins *Coins) Value {
			return boxLocal(machine.Start(newNode(knows, instance, position, coins)))
		},
		SharedMoves: func(shared Value) (offers []Offer) {
			machine.SharedMoves(shared.(G), func(name string, next G) {
				offers = addOffer(offers, name, nil, boxShared(next))
			})
			return offers
		},
		Moves: func(local, shared Value) (offers []Offer) {
			machine.Moves(local.(L), shared.(G), func(name string, nextLocal L, next G) {
				offers = addOffer(offers, name, boxLocal(nextLocal), boxShared(next))
			})
			return offers
		},
	}, nil
}

// Signature describes the program.
func (p *Machine) Signature() Signature { return p.signature }

func (p *Machine) rules(instance *model.Instance, setting model.Setting) (rules, error) {
	if setting.Faults.Total() > 0 {
		return nil, errors.New("a machine has no network for faults to strike: write them as its own moves")
	}
	return machineRules{p, instance}, nil
}

type machineRules struct {
	*Machine
	instance *model.Instance
}

func (machineRules) starts() iter.Seq[Action] { return plainStart() }

func (r machineRules) offers(s *State, position int) []Offer {
	if position < 0 {
		return r.SharedMoves(s.Shared)
	}
	return r.Moves(s.Nodes[position], s.Shared)
}

func (o Offer) action(position int) Action {
	return Action{Verb: Move, Node: position, Name: o.Name, Index: o.Index}
}

func (r machineRules) actions(s *State) []Action {
	var actions []Action
	for position := -1; position < len(s.Nodes); position++ {
		for _, offer := range r.offers(s, position) {
			actions = append(actions, offer.action(position))
		}
	}
	return actions
}

func (r machineRules) ended(s *State) bool {
	for position := -1; position < len(s.Nodes); position++ {
		for _, offer := range r.offers(s, position) {
			if offer.Shared != s.Shared || position >= 0 && offer.Local != s.Nodes[position] {
				return false
			}
		}
	}
	return true
}

func (r machineRules) apply(s *State, a Action, coins *Coins) (*State, []Sent, bool) {
	if s == nil {
		size := r.instance.Network.Size()
		shared := r.StartShared(size, coins)
		s = newState(size, func(position int) Value { return r.Start(r.instance, position, coins) })
		s.Shared = shared
		return s, nil, a.Equal(Action{Verb: Start})
	}
	if a.Node < -1 || a.Node >= len(s.Nodes) {
		return nil, nil, false
	}
	offers := r.offers(s, a.Node)
	taken := slices.IndexFunc(offers, func(o Offer) bool { return a.Equal(o.action(a.Node)) })
	if taken < 0 {
		return nil, nil, false
	}
	next := *s
	next.Shared = offers[taken].Shared
	if a.Node >= 0 {
		next.Nodes = with(s.Nodes, a.Node, offers[taken].Local)
	}
	return &next, nil, true
}
