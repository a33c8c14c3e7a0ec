package kernel

import (
	"iter"
	"slices"

	"github.com/recount-checker/recount/model"
)

type asyncRules struct {
	*Async
	instance *model.Instance
	setting  model.Setting
}

func (r asyncRules) starts() iter.Seq[Action] {
	return func(yield func(Action) bool) {
		for asleep := range subsets(where(len(r.instance.UIDs), func(int) bool { return true }), r.mostAsleep()) {
			if !yield(Action{Verb: Start, Nodes: asleep}) {
				return
			}
		}
	}
}

func (r asyncRules) mostAsleep() int {
	if r.setting.Initiators == model.AnySubset {
		return len(r.instance.UIDs) - 1
	}
	return 0
}

// heads returns the distinct messages that a link can deliver next. Loss and duplication strike there too: striking
// deeper in a FIFO channel would reach the same states, only sooner.
func (r asyncRules) heads(channel []Value) []Value {
	if r.setting.Channels == model.Unordered {
		return slices.Compact(slices.Clone(channel))
	}
	return channel[:min(1, len(channel))]
}

func (r asyncRules) canTimeOut(s *State, position int) bool {
	if r.Timer == nil || s.Health[position] != Running {
		return false
	}
	timer := r.Timer(s.Nodes[position])
	return timer == model.TimerAnyTime || timer == model.TimerWhenQuiet && !inFlight(s)
}

func inFlight(s *State) bool {
	return slices.ContainsFunc(s.Channels, func(channel []Value) bool { return len(channel) > 0 })
}

func (r asyncRules) ended(s *State) bool {
	return !inFlight(s) && !slices.Contains(s.Health, Recovering) &&
		where(len(s.Nodes), func(position int) bool { return r.canTimeOut(s, position) && r.timeoutActs(s, position) }) == nil
}

func (r asyncRules) timeoutActs(s *State, position int) bool {
	for coins := range AllCoins() {
		next, sent := r.Timeout(Site{Instance: r.instance, Position: position, Coins: coins}, s.Nodes[position])
		if next != s.Nodes[position] || len(sent) > 0 {
			return true
		}
	}
	return false
}

func (r asyncRules) actions(s *State) []Action {
	if down := slices.Index(s.Health, Recovering); down >= 0 {
		return []Action{{Verb: Recover, Node: down}}
	}
	var actions []Action
	offer := func(a Action) {
		if r.enabled(s, a) {
			actions = append(actions, a)
		}
	}
	for _, verb := range []Verb{Deliver, Timeout, Lose, Duplicate, Crash, Restart} {
		if verb == Timeout || verb == Crash || verb == Restart {
			for position := range s.Nodes {
				offer(Action{Verb: verb, Node: position})
			}
			continue
		}
		for link, channel := range s.Channels {
			for _, message := range r.heads(channel) {
				offer(r.onLink(verb, link, message))
			}
		}
	}
	if r.canPartition(s) {
		for side := range subsets(where(len(s.Nodes), func(position int) bool { return position > 0 }), len(s.Nodes)) {
			offer(Action{Verb: Partition, Nodes: side})
		}
	}
	offer(Action{Verb: Heal})
	return actions
}

func (r asyncRules) onLink(verb Verb, link int, message Value) Action {
	a := Action{Verb: verb, Link: link, Message: message}
	if verb == Deliver {
		a.Node = r.instance.Network.Link(link).To
	}
	return a
}

func (r asyncRules) canPartition(s *State) bool {
	return s.Used.Partition < r.setting.Faults.Partition && len(s.Severed) == 0
}

func (r asyncRules) enabled(s *State, a Action) bool {
	if down := slices.Index(s.Health, Recovering); down >= 0 {
		return a.Equal(Action{Verb: Recover, Node: down})
	}
	budget := r.setting.Faults
	atHead := func() bool {
		return a.Link >= 0 && a.Link < len(s.Channels) && a.Equal(r.onLink(a.Verb, a.Link, a.Message)) &&
			slices.Contains(r.heads(s.Channels[a.Link]), a.Message)
	}
	atNode := func() bool {
		return a.Node >= 0 && a.Node < len(s.Nodes) && a.Equal(Action{Verb: a.Verb, Node: a.Node})
	}
	switch a.Verb {
	case Deliver:
		return atHead()
	case Lose:
		return s.Used.Loss < budget.Loss && atHead()
	case Duplicate:
		return s.Used.Dup < budget.Dup && atHead()
	case Timeout:
		return atNode() && r.canTimeOut(s, a.Node)
	case Crash:
		return s.Used.Crash < budget.Crash && atNode() && s.Health[a.Node] != Crashed
	case Restart:
		return s.Used.Restart < budget.Restart && atNode() && s.Health[a.Node] == Running
	case Partition:
		return r.canPartition(s) && a.Equal(Action{Verb: Partition, Nodes: a.Nodes}) &&
			isSubset(a.Nodes, len(s.Nodes), func(position int) bool { return position > 0 }) && r.across(a.Nodes) != nil
	case Heal:
		return len(s.Severed) > 0 && a.Equal(Action{Verb: Heal})
	default:
		return false
	}
}

// across lists the links between one side and the other.
func (r asyncRules) across(side []int) []int {
	links := r.instance.Network.Links()
	return where(len(links), func(i int) bool {
		return slices.Contains(side, links[i].From) != slices.Contains(side, links[i].To)
	})
}

func (r asyncRules) start(a Action, coins *Coins) (*State, []Sent, bool) {
	size := len(r.instance.UIDs)
	if !a.Equal(Action{Verb: Start, Nodes: a.Nodes}) || len(a.Nodes) > r.mostAsleep() ||
		!isSubset(a.Nodes, size, func(int) bool { return true }) {
		return nil, nil, false
	}
	var sent []Sent
	s := newState(size, func(position int) Value {
		if slices.Contains(a.Nodes, position) {
			shown, _ := r.Start(Site{Instance: r.instance, Position: position, Coins: new(Coins)})
			return shown
		}
		state, first := r.Start(Site{Instance: r.instance, Position: position, Coins: coins})
		sent = append(sent, first...)
		return state
	})
	for _, position := range a.Nodes {
		s.Health[position] = Asleep
	}
	s.Channels = make([][]Value, len(r.instance.Network.Links()))
	return s, sent, true
}

func (r asyncRules) apply(s *State, a Action, coins *Coins) (*State, []Sent, bool) {
	step := Step{Action: a}
	enabled := r.take(s, &step, coins)
	return step.State, step.Sent, enabled
}

// take completes a step that has only its action.
func (r asyncRules) take(s *State, step *Step, coins *Coins) (enabled bool) {
	a := step.Action.Whole()
	if s == nil {
		step.State, step.Sent, enabled = r.start(a, coins)
	} else if enabled = r.enabled(s, a); enabled {
		r.act(s, step, Site{Instance: r.instance, Position: a.Node, Coins: coins})
	}
	if enabled = enabled && r.interrupt(step); enabled {
		r.post(step.State, step.Sent)
	}
	return enabled
}

func (r asyncRules) act(s *State, step *Step, at Site) {
	next, a := *s, step.Action
	next.Nodes, next.Channels, step.State = slices.Clone(s.Nodes), slices.Clone(s.Channels), &next
	switch a.Verb {
	case Deliver:
		r.deliver(step, at)
	case Timeout:
		next.Nodes[a.Node], step.Sent = r.Timeout(at, s.Nodes[a.Node])
	case Restart:
		next.Used.Restart++
		next.Nodes[a.Node], step.Sent = r.Restart(at, s.Nodes[a.Node])
	case Recover:
		next.Health = with(s.Health, a.Node, Running)
		next.Nodes[a.Node], step.Sent = r.Restart(at, s.Nodes[a.Node])
	default:
		r.strike(&next, a)
	}
}

func (r asyncRules) deliver(step *Step, at Site) {
	s, a := step.State, step.Action
	s.Channels[a.Link] = without(s.Channels[a.Link], a.Message)
	if s.Health[a.Node] == Asleep {
		s.Health = with(s.Health, a.Node, Running)
		step.Woke, step.Sent = r.Start(at)
		s.Nodes[a.Node] = step.Woke
	}
	state, replies := r.Receive(at, s.Nodes[a.Node], r.instance.Network.Link(a.Link).ToPort, a.Message)
	s.Nodes[a.Node], step.Sent = state, append(step.Sent, replies...)
}

// strike applies an act of the environment that runs none of the algorithm's code.
func (r asyncRules) strike(s *State, a Action) {
	var emptied []int
	switch a.Verb {
	case Lose:
		s.Used.Loss++
		s.Channels[a.Link] = without(s.Channels[a.Link], a.Message)
	case Duplicate:
		s.Used.Dup++
		channel := s.Channels[a.Link]
		s.Channels[a.Link] = slices.Insert(slices.Clone(channel), slices.Index(channel, a.Message), a.Message)
	case Crash:
		s.Used.Crash++
		s.Health = with(s.Health, a.Node, Crashed)
		emptied = r.instance.Network.In(a.Node)
	case Partition:
		s.Used.Partition++
		s.Severed = r.across(a.Nodes)
		emptied = s.Severed
	default:
		s.Severed = nil
	}
	for _, link := range emptied {
		s.Channels[link] = nil
	}
}

// post queues messages, except those that a partition or the receiver's crash loses.
func (r asyncRules) post(s *State, sent []Sent) {
	for _, m := range sent {
		if s.Health[r.instance.Network.Link(m.Link).To] == Crashed || slices.Contains(s.Severed, m.Link) {
			continue
		}
		channel := s.Channels[m.Link]
		place := len(channel)
		if r.setting.Channels == model.Unordered {
			place, _ = slices.BinarySearchFunc(channel, m.Message, Compare)
		}
		s.Channels[m.Link] = slices.Insert(slices.Clone(channel), place, m.Message)
	}
}

// without returns a copy of the channel that lacks the first such message.
func without(channel []Value, message Value) []Value {
	first := slices.Index(channel, message)
	return slices.Concat(channel[:first], channel[first+1:])
}
