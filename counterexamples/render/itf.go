package render

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model/kernel"
)

type object = map[string]any

// ITF writes a trace in the Informal Trace Format, which the tools of Apalache and Quint read. Each state's #meta has
// the action that led to it. In a lasso, the last state repeats the one that "loop" names.
//
// The format has no fractions, and gives each variable one type. So a field that anywhere in the trace holds a fraction,
// or both numbers and words such as "inf", is a string throughout. A field named tag is written tag_, since Quint would
// take its struct for a variant.
func ITF(w io.Writer, t *counterexamples.Trace, _ Options) error {
	story, err := NewStory(t)
	if err != nil {
		return err
	}
	names := story.uniqueLabels()
	variables, types := make([]map[string]*value, len(t.Steps)), map[string]*itfType{}
	for step := range t.Steps {
		variables[step] = story.variables(step, names)
		for name, v := range variables[step] {
			types[name] = types[name].admit(v)
		}
	}
	states, varTypes := make([]object, len(t.Steps)), map[string]string{}
	for step := range states {
		states[step] = object{"#meta": object{"index": step, "action": story.Action(step)}}
		for name, v := range variables[step] {
			states[step][name] = types[name].encode(v)
		}
	}
	for name, kind := range types {
		varTypes[name] = kind.String()
	}
	document := object{
		"#meta": object{
			"format": "ITF", "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
			"source": t.Algorithm, "description": story.Heading() + ". " + story.Outcome(), "varTypes": varTypes,
		},
		"vars": slices.Sorted(maps.Keys(types)), "states": states,
	}
	if t.LoopStart != nil {
		document["loop"] = *t.LoopStart
	}
	return json.NewEncoder(w).Encode(document)
}

// uniqueLabels can key a map even if a network gives two nodes one name.
func (s *Story) uniqueLabels() []*value {
	repeats := len(slices.Compact(slices.Sorted(slices.Values(s.labels)))) < len(s.labels)
	names := make([]*value, len(s.labels))
	for position, label := range s.labels {
		if repeats {
			label = fmt.Sprintf("%s@%d", label, position)
		}
		names[position] = &value{scalar: label}
	}
	return names
}

// variables returns one state. Which variables there are depends only on the model and the setting.
func (s *Story) variables(step int, names []*value) map[string]*value {
	t, state := s.trace, &s.trace.Steps[step].State
	nodeSet := func(positions []int) *value {
		set := &value{shape: setShape}
		for _, position := range positions {
			set.items = append(set.items, names[position])
		}
		return set
	}
	onLinks := func(messages []counterexamples.Sent) *value {
		all := &value{shape: listShape}
		for _, m := range messages {
			link := s.network.Link(m.Link)
			all.items = append(all.items, &value{shape: recordShape, names: []string{"from", "to", "message"},
				items: []*value{names[link.From], names[link.To], s.read(m.Message).whole}})
		}
		return all
	}
	nodes := &value{shape: mapShape}
	for position, local := range state.Nodes {
		nodes.items = append(nodes.items, &value{shape: listShape, items: []*value{names[position], s.read(local).whole}})
	}
	variables := map[string]*value{"nodes": nodes}
	if t.Model == kernel.KindMachine {
		variables["shared"] = s.read(state.Shared).whole
	}
	if t.Model == kernel.KindAsync {
		variables["in_flight"], variables["asleep"] = onLinks(state.InFlight), nodeSet(state.Asleep)
	}
	if t.Setting.Faults.Crash > 0 {
		variables["crashed"] = nodeSet(state.Crashed)
	}
	severs := func(step counterexamples.Step) bool { return len(step.State.Severed) > 0 }
	if t.Setting.Faults.Partition > 0 || t.Model == kernel.KindField || slices.ContainsFunc(t.Steps, severs) {
		variables["severed"] = &value{shape: listShape}
		for _, index := range state.Severed {
			link := s.network.Link(index)
			variables["severed"].items = append(variables["severed"].items,
				&value{shape: recordShape, names: []string{"from", "to"}, items: []*value{names[link.From], names[link.To]}})
		}
	}
	return variables
}

// itfType is the narrowest of Apalache's types that has every value seen so far. Nil has seen none.
type itfType struct {
	shape shape
	// scalar is Int, Bool or Str. Values that have no type in common are shown as a Str.
	scalar string
	names  []string
	// parts are the types of a record's fields, of a map's keys and values, or of the items of a list or a set.
	parts []*itfType
}

func scalarType(v *value) string {
	if _, isBool := v.scalar.(bool); isBool {
		return "Bool"
	}
	if number, isNumber := v.scalar.(json.Number); isNumber && !strings.ContainsAny(string(number), ".eE") {
		return "Int"
	}
	return "Str"
}

func (k *itfType) admit(v *value) *itfType {
	if k == nil {
		k = &itfType{shape: v.shape, scalar: scalarType(v), names: v.names, parts: make([]*itfType, max(len(v.names), 2))}
	}
	if k.shape != v.shape || k.scalar != scalarType(v) || !slices.Equal(k.names, v.names) {
		return &itfType{scalar: "Str"}
	}
	for i, item := range v.items {
		switch v.shape {
		case recordShape:
			k.parts[i] = k.parts[i].admit(item)
		case mapShape:
			k.parts[0], k.parts[1] = k.parts[0].admit(item.items[0]), k.parts[1].admit(item.items[1])
		default:
			k.parts[0] = k.parts[0].admit(item)
		}
	}
	return k
}

func (k *itfType) field(i int) string {
	name := k.names[i]
	if strings.TrimRight(name, "_") == "tag" {
		return name + "_"
	}
	return strings.ReplaceAll(name, "#", "_")
}

func (k *itfType) String() string {
	if k == nil {
		return "Str"
	}
	switch k.shape {
	case listShape:
		return fmt.Sprintf("Seq(%s)", k.parts[0])
	case setShape:
		return fmt.Sprintf("Set(%s)", k.parts[0])
	case mapShape:
		return fmt.Sprintf("(%s -> %s)", k.parts[0], k.parts[1])
	case recordShape:
		fields := make([]string, len(k.names))
		for i := range fields {
			fields[i] = fmt.Sprintf(" %s: %s", k.field(i), k.parts[i])
		}
		return "{" + strings.Join(fields, ",") + " }"
	default:
		return k.scalar
	}
}

func (k *itfType) encode(v *value) any {
	switch _, isString := v.scalar.(string); {
	case k.shape == recordShape:
		record := object{}
		for i, item := range v.items {
			record[k.field(i)] = k.parts[i].encode(item)
		}
		return record
	case k.shape != scalarShape:
		return k.encodeCollection(v)
	case k.scalar == "Int":
		return object{"#bigint": v.text}
	case k.scalar == "Bool" || isString:
		return v.scalar
	default:
		return v.text
	}
}

func (k *itfType) encodeCollection(v *value) any {
	items := make([]any, len(v.items))
	for i, item := range v.items {
		if k.shape == mapShape {
			items[i] = []any{k.parts[0].encode(item.items[0]), k.parts[1].encode(item.items[1])}
		} else {
			items[i] = k.parts[0].encode(item)
		}
	}
	switch k.shape {
	case mapShape:
		return object{"#map": items}
	case setShape:
		return object{"#set": items}
	default:
		return items
	}
}
