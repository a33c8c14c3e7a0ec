package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model/kernel"
)

// Action says in words what happens in a step, faults and coins included.
func (s *Story) Action(step int) string {
	return s.describe(&s.trace.Steps[step].Action, s.trace.Steps[step].Coins)
}

func (s *Story) describe(a *counterexamples.Action, coins []int) string {
	words := s.verb(a) + s.interruption(a)
	switch len(coins) {
	case 0:
		return words
	case 1:
		return fmt.Sprintf("%s (coin %d)", words, coins[0])
	default:
		return fmt.Sprintf("%s (coins %s)", words, list(coins, strconv.Itoa))
	}
}

func (s *Story) verb(a *counterexamples.Action) string {
	node := s.title(a.Node)
	switch a.Verb {
	case kernel.Start:
		if len(a.Nodes) > 0 {
			return "start, with " + s.nodeList(a.Nodes) + " asleep"
		}
		if len(a.Links) > 0 {
			return "start, without " + s.linkList(a.Links)
		}
	case kernel.Round:
		return s.round(a)
	case kernel.Deliver:
		return fmt.Sprintf("%s receives %s from %s", node, s.text(a.Message), s.title(s.network.Link(a.Link).From))
	case kernel.Timeout:
		return node + " times out"
	case kernel.Sense:
		return node + " now senses " + printable(a.Name)
	case kernel.Move:
		return move(node, a)
	case kernel.Lose:
		return fmt.Sprintf("link %s loses %s", s.arrow(a.Link), s.text(a.Message))
	case kernel.Duplicate:
		return fmt.Sprintf("link %s duplicates %s", s.arrow(a.Link), s.text(a.Message))
	case kernel.Crash:
		return node + " crashes"
	case kernel.Restart:
		return node + " restarts"
	case kernel.Recover:
		return node + " comes back"
	case kernel.Partition:
		return "a partition cuts off " + s.nodeList(a.Nodes)
	case kernel.Heal:
		return "the partition heals"
	case kernel.Cut:
		return "link " + list(a.Links, s.arrow) + " is cut"
	case kernel.Fire:
		return node + " fires"
	case kernel.Sever:
		return "the environment cuts " + s.linkList(a.Links)
	case kernel.Join:
		return "the environment adds " + s.linkList(a.Links)
	}
	return printable(string(a.Verb))
}

// interruption tells of the faults in the middle of a step.
func (s *Story) interruption(a *counterexamples.Action) string {
	var faults []string
	for _, position := range a.Crashing {
		faults = append(faults, s.title(position)+" crashes")
	}
	for _, position := range a.Restarting {
		faults = append(faults, s.title(position)+" goes down")
	}
	if faults == nil {
		return ""
	}
	return fmt.Sprintf(", and %s with %s unsent", strings.Join(faults, " and "), count(len(a.Withheld), "message"))
}

func move(node string, a *counterexamples.Action) string {
	name := printable(a.Name)
	if a.Index > 0 {
		name = fmt.Sprintf("%s (choice %d)", name, a.Index+1)
	}
	if a.Node == Shared {
		return name
	}
	return node + ": " + name
}

func (s *Story) round(a *counterexamples.Action) string {
	var faults []string
	for _, position := range a.Nodes {
		faults = append(faults, s.title(position)+" crashes")
	}
	if len(a.Unsent) > 0 {
		faults = append(faults, "nothing is sent on "+list(a.Unsent, s.arrow))
	}
	for _, link := range a.Links {
		faults = append(faults, "link "+s.arrow(link)+" is cut")
	}
	for _, link := range a.Lost {
		faults = append(faults, "link "+s.arrow(link)+" loses its message")
	}
	if faults == nil {
		return "round"
	}
	return "round in which " + strings.Join(faults, "; ")
}
