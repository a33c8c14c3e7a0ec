package explorer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// counters has each component count up to a limit, so n of them have (limit+1)^n states.
type counters struct {
	limit int
	// visit is called with each count that is reached.
	visit func(count int)
}

func (counters) Knows() model.Knowledge                       { return model.KnowsNothing }
func (counters) StartShared(int, model.Coin) struct{}         { return struct{}{} }
func (counters) Start(model.Node) int                         { return 0 }
func (counters) SharedMoves(struct{}, func(string, struct{})) {}

func (c counters) Moves(count int, shared struct{}, offer func(string, int, struct{})) {
	if c.visit != nil {
		c.visit(count)
	}
	if count < c.limit {
		offer("count", count+1, shared)
	}
}

func atLeast(least int) func(int) bool { return func(count int) bool { return count >= least } }

var natural = properties.Invariant("natural", properties.Every(atLeast(0)))

func check(t *testing.T, algorithm spec.Spec, options explorer.Options) *explorer.Result {
	t.Helper()
	result, err := explorer.Check(t.Context(), algorithm, options)
	require.NoError(t, err)
	return result
}

func sized(least, most int) explorer.Options { return explorer.Options{Scope: spec.Sizes(least, most)} }

func asJSON[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func verdicts(result *explorer.Result) (listed []string) {
	for _, p := range result.Properties {
		listed = append(listed, fmt.Sprint(p.Name, " ", p.Verdict))
	}
	return listed
}

func onlyInLongRuns(t *testing.T) {
	t.Helper()
	if os.Getenv("RECOUNT_LONG") == "" {
		t.Skip("set RECOUNT_LONG")
	}
}
