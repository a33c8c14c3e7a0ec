package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Shared stands for a machine's shared value, or a field program's environment, where a [Story] takes a node's position.
const Shared = -1

// Story puts a trace into the words that every format uses, for tools that show it in a way of their own. Its strings
// are free of control characters. Steps and positions must be in range. It is not safe for concurrent use.
type Story struct {
	trace   *counterexamples.Trace
	network *model.Network
	labels  []string
	lanes   []int
	parsed  map[string]*parsed
}

type parsed struct {
	whole  *value
	leaves []leaf
}

// NewStory prepares a trace that was recorded or read.
func NewStory(t *counterexamples.Trace) (*Story, error) {
	if t == nil || len(t.Steps) == 0 {
		return nil, errors.New("the trace has no steps")
	}
	instance, err := t.Instance()
	if err != nil {
		return nil, err
	}
	for i := range t.Steps {
		a := &t.Steps[i].Action
		if len(t.Steps[i].State.Nodes) != t.Network.Nodes || a.Node < 0 && a.Verb != kernel.Move ||
			onLink(a.Verb) && a.Link >= len(t.Network.Links) {
			return nil, fmt.Errorf("the trace is damaged: step %d does not fit the network's nodes and links", i)
		}
	}
	s := &Story{trace: t, network: instance.Network, labels: labelsOf(instance), parsed: map[string]*parsed{}}
	s.lanes = s.findLanes()
	return s, nil
}

func onLink(verb kernel.Verb) bool {
	return verb == kernel.Deliver || verb == kernel.Lose || verb == kernel.Duplicate
}

func labelsOf(instance model.Instance) []string {
	// Label searches for a repeated UID, which on a large network takes quadratic time if there is none.
	distinct := len(slices.Compact(slices.Sorted(slices.Values(instance.UIDs)))) == len(instance.UIDs)
	labels := make([]string, len(instance.UIDs))
	for position, uid := range instance.UIDs {
		if distinct && len(instance.Network.Layout().Names) == 0 {
			labels[position] = strconv.Itoa(int(uid))
		} else {
			labels[position] = printable(instance.Label(position))
		}
	}
	return labels
}

// Label returns the name of the node at a position.
func (s *Story) Label(position int) string {
	switch {
	case position != Shared:
		return s.labels[position]
	case s.trace.Model == kernel.KindField:
		return "environment"
	default:
		return "shared"
	}
}

// Entry is one field of a state.
type Entry struct {
	// Name is a path such as "Vote.Term". It is empty if the state is not a struct.
	Name, Value string
	// Changed says that the step changed the field, from Before.
	Changed bool
	Before  string
	delta   string
}

// String returns the entry as Name=Value.
func (e Entry) String() string {
	if e.Name == "" {
		return e.Value
	}
	return e.Name + "=" + e.Value
}

// brief is String, but for a large collection it gives only what the step took and added.
func (e Entry) brief() string {
	if e.delta == "" {
		return e.String()
	}
	return e.Name + e.delta
}

// Entries returns the fields of one node's state, or of the [Shared] value, after a step.
func (s *Story) Entries(step, position int) []Entry {
	if s.encoded(step, position) == nil {
		return nil
	}
	now, before := s.read(s.encoded(step, position)).leaves, s.read(s.encoded(max(step-1, 0), position)).leaves
	entries := make([]Entry, len(now))
	for i, field := range now {
		entries[i] = Entry{Name: field.name, Value: field.text}
		if i < len(before) && before[i].text != field.text {
			entries[i].Changed, entries[i].Before, entries[i].delta = true, before[i].text, field.since(before[i].value)
		}
	}
	return entries
}

// changes returns the entries that a step changed.
func (s *Story) changes(step, position int) []Entry {
	if step == 0 || bytes.Equal(s.encoded(step, position), s.encoded(step-1, position)) {
		return nil
	}
	return slices.DeleteFunc(s.Entries(step, position), func(e Entry) bool { return !e.Changed })
}

func (s *Story) encoded(step, position int) json.RawMessage {
	if position == Shared {
		return s.trace.Steps[step].State.Shared
	}
	return s.trace.Steps[step].State.Nodes[position]
}

func (s *Story) read(encoded json.RawMessage) *parsed {
	known := s.parsed[string(encoded)]
	if known == nil {
		whole := parse(encoded)
		known = &parsed{whole, whole.leaves("")}
		s.parsed[string(encoded)] = known
	}
	return known
}

func (s *Story) text(encoded json.RawMessage) string { return s.read(encoded).whole.text }

// Lanes lists the positions worth showing, and then [Shared] if there is a shared value. It leaves out the components
// of a machine whose whole state is shared.
func (s *Story) Lanes() []int { return slices.Clone(s.lanes) }

func (s *Story) findLanes() []int {
	hasShared := s.trace.Steps[0].State.Shared != nil
	moves := slices.ContainsFunc(s.trace.Steps[1:], func(step counterexamples.Step) bool {
		return step.Action.Verb == kernel.Move && step.Action.Node != Shared
	})
	var lanes []int
	for position := range s.labels {
		if !hasShared || moves || len(s.Entries(0, position)) > 0 {
			lanes = append(lanes, position)
		}
	}
	if hasShared {
		lanes = append(lanes, Shared)
	}
	return lanes
}

// Standing returns what is special about a node after a step: "crashed", "asleep", "leader" or "".
func (s *Story) Standing(step, position int) string {
	switch state := &s.trace.Steps[step].State; {
	case slices.Contains(state.Crashed, position):
		return "crashed"
	case slices.Contains(state.Asleep, position):
		return "asleep"
	case slices.Contains(state.Leaders, position):
		return "leader"
	default:
		return ""
	}
}

func (s *Story) blamed(position int) bool {
	return s.trace.Violation != nil && slices.Contains(s.trace.Violation.Nodes, position)
}

// actor returns the one lane in which a step happens, if there is one.
func (s *Story) actor(step int) (position int, single bool) {
	switch a := &s.trace.Steps[step].Action; a.Verb {
	case kernel.Deliver, kernel.Timeout, kernel.Move, kernel.Crash, kernel.Restart, kernel.Recover, kernel.Fire, kernel.Sense:
		return a.Node, true
	default:
		return 0, false
	}
}

// isFault reports whether the environment strikes in a step.
func (s *Story) isFault(step int) bool { return strikes(&s.trace.Steps[step].Action) }

func strikes(a *counterexamples.Action) bool {
	return a.Verb == kernel.Sever || a.Verb == kernel.Join || a.Verb == kernel.Recover || len(a.Withheld) > 0 ||
		kernel.Action{Verb: a.Verb, Nodes: a.Nodes, Links: a.Links, Lost: a.Lost}.Faults() > 0
}

func (s *Story) inLoop(step int) bool { return s.trace.LoopStart != nil && step > *s.trace.LoopStart }
