package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// mostListed is the length at which a list within a sentence is cut short.
const mostListed = 12

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func list[T any](items []T, name func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), mostListed)] {
		names = append(names, name(item))
	}
	if more := len(items) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// title names a lane.
func (s *Story) title(position int) string {
	if position == Shared {
		return s.Label(position)
	}
	return "node " + s.labels[position]
}

func (s *Story) nodeList(positions []int) string {
	if len(positions) == 1 {
		return s.title(positions[0])
	}
	return "nodes " + list(positions, s.Label)
}

func (s *Story) arrow(link int) string {
	l := s.network.Link(link)
	return s.labels[l.From] + "→" + s.labels[l.To]
}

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

// Sends says what each node sends in a step, by position, with one item such as "sends 7 to 2, 3" for each distinct
// message.
func (s *Story) Sends(step int) map[int][]string {
	return s.sends(step, func(int) bool { return true })
}

func (s *Story) sends(step int, toward func(position int) bool) map[int][]string {
	type sending struct {
		from    int
		message string
	}
	var order []sending
	receivers := map[sending][]int{}
	for _, sent := range s.trace.Steps[step].Sent {
		link := s.network.Link(sent.Link)
		if !toward(link.To) {
			continue
		}
		key := sending{link.From, s.text(sent.Message)}
		if receivers[key] == nil {
			order = append(order, key)
		}
		receivers[key] = append(receivers[key], link.To)
	}
	sends := map[int][]string{}
	for _, key := range order {
		sends[key.from] = append(sends[key.from], "sends "+key.message+" to "+list(receivers[key], s.Label))
	}
	return sends
}

// InFlight lists the messages in flight after a step, with one item such as "1→2: 7, 9" for each link that has any.
func (s *Story) InFlight(step int) []string {
	var items []string
	previous := -1
	for _, m := range s.trace.Steps[step].State.InFlight {
		if m.Link == previous {
			items[len(items)-1] += ", " + s.text(m.Message)
		} else {
			items = append(items, s.arrow(m.Link)+": "+s.text(m.Message))
		}
		previous = m.Link
	}
	return items
}

// Heading names the algorithm, the network and the setting.
func (s *Story) Heading() string { return printable(s.trace.Algorithm) + " " + s.scope() }

func (s *Story) scope() string {
	t, nodes := s.trace, count(len(s.labels), "node")
	var where string
	switch {
	case t.Model == kernel.KindMachine:
		where = "with " + count(len(s.labels), "component")
	case s.network.IsRing() && s.network.Directed():
		where = "on a one-way ring of " + nodes
	case s.network.IsRing():
		where = "on a two-way ring of " + nodes
	default:
		where = "on a network of " + nodes
	}
	details := []string{string(t.Model)}
	if t.Setting.Channels == model.Unordered {
		details = append(details, "unordered channels")
	}
	if t.Setting.Faults.Total() > 0 {
		details = append(details, "faults up to "+t.Setting.Faults.String())
	}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		details = append(details, name+"="+t.Params[name])
	}
	return where + " (" + printable(strings.Join(details, ", ")) + ")"
}

// wiring lists the links, where the order of the nodes does not imply them.
func (s *Story) wiring() string {
	if s.trace.Model == kernel.KindMachine || s.network.IsRing() {
		return ""
	}
	all := make([]int, len(s.network.Links()))
	for i := range all {
		all[i] = i
	}
	return s.linkList(all)
}

// linkList names an undirected edge once, though it is two links.
func (s *Story) linkList(indices []int) string {
	var edges []model.Link
	for _, index := range indices {
		if link := s.network.Link(index); s.network.Directed() || link.From <= link.To {
			edges = append(edges, link)
		}
	}
	return list(edges, func(link model.Link) string {
		joint, weight := "–", ""
		if s.network.Directed() {
			joint = "→"
		}
		if link.Weight != model.Unit {
			weight = " (" + link.Weight.String() + ")"
		}
		return s.labels[link.From] + joint + s.labels[link.To] + weight
	})
}

// Key gives the names of the fields of the structs that are shown by position, or returns "" if there are none.
func (s *Story) Key() string {
	found, seen := map[string]bool{}, map[string]bool{}
	for step := range s.trace.Steps {
		for _, sent := range slices.Concat(s.trace.Steps[step].Sent, s.trace.Steps[step].State.InFlight) {
			s.read(sent.Message).whole.patterns(found)
		}
		for _, lane := range s.lanes {
			if encoded := s.encoded(step, lane); !seen[string(encoded)] {
				seen[string(encoded)] = true
				for _, field := range s.read(encoded).leaves {
					field.patterns(found)
				}
			}
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "Values in round brackets are " + strings.Join(slices.Sorted(maps.Keys(found)), " or ") + "."
}

// Loop says which steps repeat for ever, or returns "" if the trace is not a lasso.
func (s *Story) Loop() string {
	if s.trace.LoopStart == nil {
		return ""
	}
	start, last := *s.trace.LoopStart, s.trace.Len()
	if start+1 == last {
		return fmt.Sprintf("Step %d repeats for ever: it leads back to the state of step %d.", last, start)
	}
	return fmt.Sprintf("Steps %d to %d repeat for ever: they lead back to the state of step %d.", start+1, last, start)
}

// Outcome is one sentence on what broke, or that nothing did.
func (s *Story) Outcome() string {
	v := s.trace.Violation
	switch steps := count(s.trace.Len(), "step"); {
	case v != nil:
	case s.trace.Ended || s.trace.LoopStart != nil || s.trace.Version == 1:
		return fmt.Sprintf("This run of %s shows no violation.", steps)
	default:
		return fmt.Sprintf("This run was cut off after %s, before its end. It shows no violation so far.", steps)
	}
	when := fmt.Sprintf(" at step %d", s.trace.Len())
	if s.trace.LoopStart != nil {
		when = ""
	}
	return printable(fmt.Sprintf("%s is violated%s: %s.", v.Property, when, strings.TrimSuffix(v.Message, ".")))
}
