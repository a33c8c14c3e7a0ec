package kernel

import (
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Sync is a [model.Sync] with its types erased. A nil message means none.
type Sync struct {
	Start func(instance *model.Instance, position int, coins *Coins) Value
	Send  func(state Value, out model.Port) Value
	// Step takes the messages that arrived, by port. It does not keep the slice.
	Step      func(state Value, inbox []Value, coins *Coins) Value
	signature Signature
}

// NewSync erases an algorithm's types, or says why its states or messages are not plain data.
func NewSync[S, M comparable](algorithm model.Sync[S, M]) (*Sync, error) {
	boxState, stateErr := Boxer[S]()
	boxMessage, messageErr := Boxer[M]()
	if err := errors.Join(stateErr, messageErr); err != nil {
		return nil, err
	}
	knows := algorithm.Knows()
	return &Sync{
		signature: Signature{Kind: KindSync, Knows: knows, State: reflect.TypeFor[S](), Message: reflect.TypeFor[M]()},
		Start: func(instance *model.Instance, position int, coins *Coins) Value {
			return boxState(algorithm.Start(newNode(knows, instance, position, coins)))
		},
		Send: func(state Value, out model.Port) Value {
			if m, sends := algorithm.Send(state.(S), out); sends {
				return boxMessage(m)
			}
			return nil
		},
		Step: func(state Value, inbox []Value, coins *Coins) Value {
			return boxState(algorithm.Step(state.(S), round[M]{coin: newCoin(coins), inbox: inbox}))
		},
	}, nil
}

// Signature describes the program.
func (p *Sync) Signature() Signature { return p.signature }

func (p *Sync) rules(instance *model.Instance, setting model.Setting) (rules, error) {
	if f := setting.Faults; f.Total() != f.Loss+f.Crash {
		return nil, errors.New("a synchronous algorithm can suffer loss and crash faults only")
	}
	return syncRules{p, instance, setting.Faults}, nil
}

type syncRules struct {
	*Sync
	instance *model.Instance
	budget   model.Faults
}

func (syncRules) starts() iter.Seq[Action] { return plainStart() }

// outgoing returns the message that each link is about to carry.
func (r syncRules) outgoing(s *State) []Value {
	links := r.instance.Network.Links()
	messages := make([]Value, len(links))
	for i, link := range links {
		if s.Health[link.From] == Running {
			messages[i] = r.Send(s.Nodes[link.From], link.FromPort)
		}
	}
	return messages
}

func (r syncRules) step(s *State, position int, messages []Value, coins *Coins) Value {
	in := r.instance.Network.In(position)
	inbox := make([]Value, len(in))
	for port, link := range in {
		inbox[port] = messages[link]
	}
	return r.Step(s.Nodes[position], inbox, coins)
}

func (r syncRules) ended(s *State) bool { return r.idle(s, r.outgoing(s)) }

func (r syncRules) idle(s *State, messages []Value) bool {
	if slices.ContainsFunc(messages, func(m Value) bool { return m != nil }) {
		return false
	}
	for position, health := range s.Health {
		if health != Running {
			continue
		}
		for coins := range AllCoins() {
			if r.step(s, position, messages, coins) != s.Nodes[position] {
				return false
			}
		}
	}
	return true
}

// canStrike gives the links whose messages the crash of these nodes may withhold, and those that loss may drop.
func (r syncRules) canStrike(s *State, messages []Value, crashing []int) (withhold, lose func(link int) bool) {
	links := r.instance.Network.Links()
	matters := func(link int) bool {
		to := links[link].To
		return messages[link] != nil && s.Health[to] == Running && !slices.Contains(crashing, to)
	}
	withhold = func(link int) bool { return matters(link) && slices.Contains(crashing, links[link].From) }
	lose = func(link int) bool { return matters(link) && !withhold(link) }
	return withhold, lose
}

func (r syncRules) actions(s *State) []Action {
	messages := r.outgoing(s)
	if r.idle(s, messages) {
		return nil
	}
	var actions []Action
	running := where(len(s.Nodes), func(position int) bool { return s.Health[position] == Running })
	for crashing := range subsets(running, r.budget.Crash-s.Used.Crash) {
		withhold, lose := r.canStrike(s, messages, crashing)
		for unsent := range subsets(where(len(messages), withhold), len(messages)) {
			for lost := range subsets(where(len(messages), lose), r.budget.Loss-s.Used.Loss) {
				actions = append(actions, Action{Verb: Round, Nodes: crashing, Unsent: unsent, Lost: lost})
			}
		}
	}
	return actions
}

func (r syncRules) enabled(s *State, a Action, messages []Value) bool {
	withhold, lose := r.canStrike(s, messages, a.Nodes)
	return a.Equal(Action{Verb: Round, Nodes: a.Nodes, Unsent: a.Unsent, Lost: a.Lost}) &&
		s.Used.Crash+len(a.Nodes) <= r.budget.Crash && s.Used.Loss+len(a.Lost) <= r.budget.Loss &&
		isSubset(a.Nodes, len(s.Nodes), func(position int) bool { return s.Health[position] == Running }) &&
		isSubset(a.Unsent, len(messages), withhold) && isSubset(a.Lost, len(messages), lose) && !r.idle(s, messages)
}

func (r syncRules) apply(s *State, a Action, coins *Coins) (*State, []Sent, bool) {
	if s == nil {
		start := func(position int) Value { return r.Start(r.instance, position, coins) }
		return newState(r.instance.Network.Size(), start), nil, a.Equal(Action{Verb: Start})
	}
	messages := r.outgoing(s)
	if !r.enabled(s, a, messages) {
		return nil, nil, false
	}
	next := &State{Nodes: slices.Clone(s.Nodes), Health: s.Health, Used: s.Used}
	next.Used.Crash += len(a.Nodes)
	next.Used.Loss += len(a.Lost)
	for _, position := range a.Nodes {
		next.Health = with(next.Health, position, Crashed)
	}
	var sent []Sent
	for link, message := range messages {
		if message != nil && !slices.Contains(a.Unsent, link) {
			sent = append(sent, Sent{Link: link, Message: message})
		}
	}
	for _, link := range slices.Concat(a.Unsent, a.Lost) {
		messages[link] = nil
	}
	for position, health := range next.Health {
		if health == Running {
			next.Nodes[position] = r.step(s, position, messages, coins)
		}
	}
	return next, sent, true
}
