package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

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
