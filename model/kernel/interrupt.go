package kernel

import (
	"iter"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Interruptions yields the ways in which crashes and restarts can strike in the middle of an action that would send
// these messages. In each, every node that fails withholds a message that could have arrived: a fault that withholds
// none is the whole step followed by the fault. The state is nil for a start. Only its faults so far are read.
func (y *System) Interruptions(s *State, whole Action, sent []Sent) iter.Seq[Action] {
	return func(yield func(Action) bool) {
		r, async := y.rules.(asyncRules)
		if !async || r.setting.Crashes == model.Atomic || r.setting.Faults.Crash+r.setting.Faults.Restart == 0 {
			return
		}
		if s == nil {
			s = &State{Health: make([]Health, len(y.instance.UIDs))}
		}
		restarts := r.setting.Faults.Restart - s.Used.Restart
		if whole.Verb == Restart {
			restarts--
		}
		var senders []int
		for _, m := range sent {
			senders = append(senders, r.instance.Network.Link(m.Link).From)
		}
		senders, a := slices.Compact(senders), whole
		for a.Crashing = range subsets(senders, r.setting.Faults.Crash-s.Used.Crash) {
			others := slices.DeleteFunc(slices.Clone(senders), func(node int) bool { return slices.Contains(a.Crashing, node) })
			for a.Restarting = range subsets(others, restarts) {
				for a.Withheld = range r.withholdings(r.exposed(s, a, sent), sent, nil) {
					if r.eachWithholds(a, sent) && !yield(a) {
						return
					}
				}
			}
		}
	}
}

// exposed lists the messages that a failing node sends and that could arrive.
func (r asyncRules) exposed(s *State, a Action, sent []Sent) []int {
	return where(len(sent), func(i int) bool {
		link := r.instance.Network.Link(sent[i].Link)
		return (slices.Contains(a.Crashing, link.From) || slices.Contains(a.Restarting, link.From)) &&
			s.Health[link.To] != Crashed && !slices.Contains(a.Crashing, link.To) && !slices.Contains(s.Severed, sent[i].Link)
	})
}

// withholdings yields every way to extend a choice of withheld messages with some of the rest.
func (r asyncRules) withholdings(rest []int, sent []Sent, chosen []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if len(rest) == 0 {
			yield(slices.Clone(chosen))
			return
		}
		choices := [][]int{chosen, append(slices.Clip(chosen), rest[0])}
		if r.overtakes(rest[0], sent, chosen) {
			choices = choices[1:]
		}
		for _, choice := range choices {
			for withheld := range r.withholdings(rest[1:], sent, choice) {
				if !yield(withheld) {
					return
				}
			}
		}
	}
}

// overtakes reports whether a message would follow a withheld one on a FIFO link.
func (r asyncRules) overtakes(message int, sent []Sent, withheld []int) bool {
	return r.setting.Channels != model.Unordered &&
		slices.ContainsFunc(withheld, func(i int) bool { return i < message && sent[i].Link == sent[message].Link })
}

func (r asyncRules) eachWithholds(a Action, sent []Sent) bool {
	var senders []int
	for _, i := range a.Withheld {
		senders = append(senders, r.instance.Network.Link(sent[i].Link).From)
	}
	failing := slices.Sorted(slices.Values(slices.Concat(a.Crashing, a.Restarting)))
	return len(failing) > 0 && slices.Equal(slices.Compact(senders), failing)
}

// interrupt applies the faults in the middle of a step whose messages have yet to be posted. It reports whether they
// can happen.
func (r asyncRules) interrupt(step *Step) bool {
	s, a := step.State, step.Action
	if len(a.Crashing)+len(a.Restarting)+len(a.Withheld) == 0 {
		return true
	}
	exposed, anyNode := r.exposed(s, a, step.Sent), func(int) bool { return true }
	if r.setting.Crashes == model.Atomic ||
		s.Used.Crash+len(a.Crashing) > r.setting.Faults.Crash || s.Used.Restart+len(a.Restarting) > r.setting.Faults.Restart ||
		!isSubset(a.Crashing, len(s.Nodes), anyNode) || !isSubset(a.Restarting, len(s.Nodes), anyNode) ||
		!isSubset(a.Withheld, len(step.Sent), func(i int) bool { return slices.Contains(exposed, i) }) ||
		!r.eachWithholds(a, step.Sent) ||
		slices.ContainsFunc(exposed, func(i int) bool { return !slices.Contains(a.Withheld, i) && r.overtakes(i, step.Sent, a.Withheld) }) {
		return false
	}
	for _, node := range a.Crashing {
		r.strike(s, Action{Verb: Crash, Node: node})
	}
	for _, node := range a.Restarting {
		s.Used.Restart++
		s.Health = with(s.Health, node, Recovering)
	}
	step.Sent = Without(step.Sent, a.Withheld)
	return true
}

// Without returns a copy of the items that lacks those at the given places.
func Without[T any](items []T, places []int) (kept []T) {
	for i, item := range items {
		if !slices.Contains(places, i) {
			kept = append(kept, item)
		}
	}
	return kept
}
