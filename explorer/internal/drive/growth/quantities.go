package growth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model/kernel"
)

// quantity is the magnitude of a number in a state, or the length of a text, collection or channel.
type quantity struct {
	holder, field string
	length        bool
}

func (q quantity) String() string {
	text := q.holder
	if q.field != "" {
		text = "the field " + q.field + " of " + text
	}
	if q.length {
		text = "the length of " + text
	}
	return text
}

// measures holds the quantities of one state.
type measures map[quantity]float64

func measure(sys *kernel.System, s *kernel.State) measures {
	m, instance := measures{}, sys.Instance()
	add := func(holder string, v kernel.Value) {
		var tree any
		if kernel.Guard(func() { _ = json.Unmarshal(kernel.Encode(v), &tree) }) == nil {
			m.add(quantity{holder: holder}, tree)
		}
	}
	add("the shared value", s.Shared)
	for position, local := range s.Nodes {
		add("the state of node "+instance.Label(position), local)
	}
	for index, channel := range s.Channels {
		link := instance.Network.Link(index)
		ends := fmt.Sprintf("from node %s to node %s", instance.Label(link.From), instance.Label(link.To))
		m[quantity{holder: "the channel " + ends, length: true}] = float64(len(channel))
		if len(channel) > 0 {
			add("the last message "+ends, channel[len(channel)-1])
		}
	}
	return m
}

func measureAll(sys *kernel.System, run []kernel.Step) []measures {
	all := make([]measures, len(run))
	for i, step := range run {
		all[i] = measure(sys, step.State)
	}
	return all
}

// add takes in a value as [kernel.Encode] writes it. The items of a set or a long collection count as their greatest.
func (m measures) add(q quantity, tree any) {
	sized := quantity{q.holder, q.field, true}
	switch v := tree.(type) {
	case float64:
		m[q] = max(m[q], math.Abs(v))
	case string:
		if number, err := strconv.ParseFloat(v, 64); err == nil && !math.IsNaN(number) {
			m.add(q, number)
		} else {
			m[sized] = max(m[sized], float64(len(v)))
		}
	case []any:
		m[sized] = max(m[sized], float64(len(v)))
		for i, item := range v {
			m.add(q.item(i, len(v)), item)
		}
	case map[string]any:
		for name, inner := range v {
			if items, is := inner.([]any); is && (name == "#set" || name == "#map") {
				m.addCollection(q, items, name == "#map")
			} else {
				m.add(quantity{holder: q.holder, field: strings.TrimPrefix(q.field+"."+name, ".")}, inner)
			}
		}
	}
}

func (m measures) addCollection(q quantity, items []any, keyed bool) {
	m[quantity{q.holder, q.field, true}] = float64(len(items))
	for _, item := range items {
		if pair, _ := item.([]any); keyed {
			m.add(q.item(pair[0], len(items)), pair[1])
		} else {
			m.add(q, item)
		}
	}
}

func (q quantity) item(key any, among int) quantity {
	const mostToldApart = 16
	if among <= mostToldApart {
		q.field += fmt.Sprintf("[%v]", key)
	}
	return q
}

type record struct {
	step  int
	value float64
}

type suspect struct {
	quantity
	records []record
}

// recordsIn lists the steps at which the quantity is greater than ever before. A value above the ceiling is taken to
// stand for infinity, and is passed over.
func (q quantity) recordsIn(run []measures, ceiling float64) (records []record) {
	for step, m := range run {
		if value, has := m[q]; has && value <= ceiling && (records == nil || value > records[len(records)-1].value) {
			records = append(records, record{step, value})
		}
	}
	return records
}

// fastest returns the quantity with the most records, of those that still break one in the last quarter of a run. A
// node's own state is preferred to a message, which mostly repeats it.
func fastest(sys *kernel.System, run []kernel.Step) (best suspect) {
	type reading struct {
		quantity
		value float64
	}
	all, seen, newest := measureAll(sys, run), map[reading]bool{}, map[quantity]float64{}
	for step, m := range all {
		for q, value := range m {
			if !seen[reading{q, value}] && 4*step >= 3*len(all) {
				newest[q] = max(newest[q], value)
			}
			seen[reading{q, value}] = true
		}
	}
	weight := func(s suspect) int {
		if strings.HasPrefix(s.holder, "the last message") {
			return len(s.records)
		}
		return 4 * len(s.records)
	}
	for _, q := range slices.SortedFunc(maps.Keys(newest), func(a, b quantity) int { return cmp.Compare(a.String(), b.String()) }) {
		if s := (suspect{q, q.recordsIn(all, newest[q])}); weight(s) > weight(best) {
			best = s
		}
	}
	return best
}
