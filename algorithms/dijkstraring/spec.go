package dijkstraring

import (
	_ "embed" // For the description.
	"errors"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is the ring with its theorems and broken variants.
var Spec = define(dijkstra).Describe(doc).
	Broken("too-few-states", "K is n-2.", "self-stabilizing",
		define(dijkstra).Default(spec.Scope{Params: map[string]string{"K": "n-2"}})).
	Broken("impatient-root", "The node with the least UID counts without waiting for the privilege.", "closure",
		define(impatientRoot))

func define(move rule) spec.Spec {
	return spec.WithParams(func(params *spec.Params) spec.Spec {
		k := params.Text("K", "n", "the number of states: a number, or one such as n-1 for each size; never fewer than 2",
			func(text string) error { _, err := parseStates(text); return err })
		p := program{move: move}
		p.states, _ = parseStates(k) // Text returns only what it has checked.
		return spec.Field("dijkstra-ring", p, topology.Rings, stabilizes, p.closure(), circulates).Default(spec.Scope{
			MinSize: 1, MaxSize: 5,
			Instances: topology.Selection{UIDs: topology.Ascending(), Weights: topology.UnitWeights},
			Params:    map[string]string{"scheduler": "fair", "start": "any"},
		})
	})
}

func parseStates(text string) (func(n int) int, error) {
	const most = 1_000_000
	rest, relative := strings.CutPrefix(text, "n")
	if relative && rest == "" {
		rest = "+0"
	}
	number, err := strconv.Atoi(rest)
	if err != nil || relative != strings.ContainsAny(rest, "+-") || max(number, -number) > most || !relative && number < 2 {
		return nil, errors.New("it must be a whole number from 2 to 1000000, or n with one added or taken away, as in n-1")
	}
	if relative {
		return func(n int) int { return max(2, n+number) }, nil
	}
	return func(int) int { return number }, nil
}
