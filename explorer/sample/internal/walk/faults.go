package walk

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// strike chooses a fault, or another act of the environment. It may turn out not to be enabled.
func (w *Walker) strike(walk *Walk, s *Schedule, listed []kernel.Action) (action kernel.Action, found bool, err error) {
	switch w.kind {
	case kernel.KindSync:
		return w.faultyRound(walk.Run.Last(), s)
	case kernel.KindAsync:
		listed = w.asyncFaults(walk, s)
	}
	if len(listed) == 0 {
		return action, false, nil
	}
	// First a verb, so that the kind with the most actions does not crowd out the rest.
	var verbs []kernel.Verb
	for _, a := range listed {
		if !slices.Contains(verbs, a.Verb) {
			verbs = append(verbs, a.Verb)
		}
	}
	verb := oneOf(s, verbs)
	return oneOf(s, slices.DeleteFunc(listed, func(a kernel.Action) bool { return a.Verb != verb })), true, nil
}

func oneOf[T any](s *Schedule, items []T) T { return items[s.random.IntN(len(items))] }

// asyncFaults proposes one fault of each kind that has budget left.
func (w *Walker) asyncFaults(walk *Walk, s *Schedule) []kernel.Action {
	state, budget := walk.Run.Last(), w.System.Setting().Faults
	var faults []kernel.Action
	if deliveries := w.options[:countUntil(w.options, kernel.Timeout)]; len(deliveries) > 0 {
		target := oneOf(s, deliveries)
		if state.Used.Loss < budget.Loss {
			faults = append(faults, kernel.Action{Verb: kernel.Lose, Link: target.Link, Message: target.Message})
		}
		if state.Used.Dup < budget.Dup {
			faults = append(faults, kernel.Action{Verb: kernel.Duplicate, Link: target.Link, Message: target.Message})
		}
	}
	// A node is most vulnerable just after it has acted.
	victim := walk.Run.Steps[walk.Run.Len()].Action.Node
	if s.chance(0.5) {
		victim = s.random.IntN(len(state.Nodes))
	}
	if state.Used.Crash < budget.Crash {
		faults = append(faults, kernel.Action{Verb: kernel.Crash, Node: victim})
	}
	if state.Used.Restart < budget.Restart {
		faults = append(faults, kernel.Action{Verb: kernel.Restart, Node: victim})
	}
	if len(state.Severed) > 0 {
		faults = append(faults, kernel.Action{Verb: kernel.Heal})
	} else if state.Used.Partition < budget.Partition {
		faults = append(faults, kernel.Action{Verb: kernel.Partition, Nodes: s.side(len(state.Nodes), victim)})
	}
	return faults
}

// side cuts off the victim, alone or with others, and returns the side without position 0.
func (s *Schedule) side(size, victim int) []int {
	company := oneOf(s, []float64{0, 0.5})
	cutOff := make([]bool, size)
	for node := range cutOff {
		cutOff[node] = node == victim || s.chance(company)
	}
	var side []int
	for node := range cutOff {
		if cutOff[node] != cutOff[0] {
			side = append(side, node)
		}
	}
	return side
}

// faultyRound builds a round with crashes, lost messages or both. Listing all such rounds takes exponential time.
func (w *Walker) faultyRound(state *kernel.State, s *Schedule) (action kernel.Action, found bool, err error) {
	budget := w.System.Setting().Faults
	crashes, losses := budget.Crash-state.Used.Crash, budget.Loss-state.Used.Loss
	if crashes+losses == 0 {
		return action, false, nil
	}
	action.Verb = kernel.Round
	plain, err := w.System.Apply(state, action, nil)
	if errors.Is(err, kernel.ErrDisabled) {
		return action, false, nil
	} else if err != nil {
		return action, false, err
	}
	for more := losses == 0 || s.chance(0.5); more && len(action.Nodes) < crashes; more = s.chance(0.25) {
		if node := s.random.IntN(len(state.Nodes)); state.Health[node] == kernel.Running {
			action.Nodes = sortedWith(action.Nodes, node)
		}
	}
	var exposed []int
	action.Unsent, exposed = s.withhold(w.System.Instance().Network, state, action.Nodes, plain.Sent)
	for more := len(action.Nodes) == 0 || s.chance(0.25); more && len(action.Lost) < min(losses, len(exposed)); {
		action.Lost, more = sortedWith(action.Lost, oneOf(s, exposed)), s.chance(0.5)
	}
	return action, action.Faults() > 0, nil
}

// withhold chooses the messages that crashing nodes fail to send, and lists those that could be lost besides.
func (s *Schedule) withhold(net *model.Network, state *kernel.State, crashing []int, sent []kernel.Sent) (unsent, exposed []int) {
	share := oneOf(s, []float64{0, 0.5, 0.5, 0.9, 1})
	for _, m := range sent {
		switch link := net.Link(m.Link); {
		case state.Health[link.To] != kernel.Running || slices.Contains(crashing, link.To):
		case !slices.Contains(crashing, link.From):
			exposed = append(exposed, m.Link)
		case s.chance(share):
			unsent = append(unsent, m.Link)
		}
	}
	return unsent, exposed
}

func sortedWith(items []int, item int) []int {
	if place, found := slices.BinarySearch(items, item); !found {
		return slices.Insert(items, place, item)
	}
	return items
}

// take takes an action with the schedule's coins, and now and then with a crash or a restart in the middle of it.
func (w *Walker) take(walk *Walk, action kernel.Action, s *Schedule) (bool, error) {
	setting := w.System.Setting()
	if w.kind != kernel.KindAsync || setting.Crashes == model.Atomic || setting.Faults.Crash+setting.Faults.Restart == 0 ||
		!s.strikes(false) {
		return w.try(walk, action, s.coin)
	}
	var state *kernel.State
	if len(walk.Run.Steps) > 0 {
		state = walk.Run.Last()
	}
	whole, err := w.System.Apply(state, action, kernel.Picked(s.coin))
	if err == nil && len(whole.Sent) > 0 {
		interrupted := s.interrupt(w.System, whole)
		if moved, err := w.attempt(walk, Choice{Action: interrupted, Coins: whole.Coins, exact: true}); moved || err != nil {
			return moved, err
		}
	}
	return w.try(walk, action, s.coin)
}

// interrupt lets the sender of one of a step's messages fail before it, and before some others.
func (s *Schedule) interrupt(sys *kernel.System, whole kernel.Step) kernel.Action {
	a, net, budget := whole.Action, sys.Instance().Network, sys.Setting().Faults
	first := s.random.IntN(len(whole.Sent))
	node, share := net.Link(whole.Sent[first].Link).From, oneOf(s, []float64{0, 0.5, 1})
	if used := whole.State.Used; used.Crash < budget.Crash && (used.Restart == budget.Restart || s.chance(0.5)) {
		a.Crashing = []int{node}
	} else {
		a.Restarting = []int{node}
	}
	stopped := map[int]bool{}
	for i, m := range whole.Sent {
		link := net.Link(m.Link)
		arrives := whole.State.Health[link.To] != kernel.Crashed && !slices.Contains(a.Crashing, link.To) &&
			!slices.Contains(whole.State.Severed, m.Link)
		if link.From == node && arrives && (i == first || stopped[m.Link] || s.chance(share)) {
			a.Withheld, stopped[m.Link] = append(a.Withheld, i), sys.Setting().Channels != model.Unordered
		}
	}
	return a
}
