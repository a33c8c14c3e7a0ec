package counterexamples_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples"
)

func TestATraceTooLargeToReadIsNotWritten(t *testing.T) {
	state := counterexamples.State{Nodes: []json.RawMessage{[]byte(strconv.Quote(strings.Repeat("x", 1<<20)))}}
	trace := counterexamples.Trace{Steps: slices.Repeat([]counterexamples.Step{{State: state}}, 256)}
	var text bytes.Buffer
	require.ErrorContains(t, trace.Write(&text), "larger than the limit of 256 MiB")
	require.Zero(t, text.Len())
}
