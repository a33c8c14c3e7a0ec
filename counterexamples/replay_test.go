package counterexamples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/internal/specimen"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/spec"
)

type trace = counterexamples.Trace

func written(t require.TestingT, tr *trace) []byte {
	var text bytes.Buffer
	require.NoError(t, tr.Write(&text))
	return text.Bytes()
}

func reread(t require.TestingT, tr *trace) *trace {
	read, err := counterexamples.Read(bytes.NewReader(written(t, tr)))
	require.NoError(t, err)
	return read
}

func replay(t require.TestingT, algorithm spec.Spec, tr *trace) *counterexamples.Replayed {
	replayed, err := counterexamples.Replay(algorithm, tr)
	require.NoError(t, err)
	return replayed
}

func TestEveryModelRoundTrips(t *testing.T) {
	for name, c := range specimen.All(t) {
		t.Run(name, func(t *testing.T) {
			recorded := c.Trace(t)
			read := reread(t, recorded)
			assert.Equal(t, string(written(t, recorded)), string(written(t, read)))
			replayed := replay(t, c.Spec, read)
			require.True(t, replayed.Reproduced, replayed.Explanation)
			assert.Equal(t, -1, replayed.DivergedAt)
			assert.True(t, replayed.Run.Last().Equal(c.Run.Steps[read.Len()].State))
			assert.Equal(t, c.Run.Lasso, replayed.Run.Lasso)
		})
	}
}

func TestRandomRunsWithFaultsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 3).Draw(t, "n")
		algorithm, scope := specimen.Election(specimen.ForwardsAll), specimen.Scope(n, model.Faults{Loss: 1, Crash: 1})
		if rapid.Bool().Draw(t, "asynchronous") {
			algorithm = specimen.Gossip("hello", 2)
			scope.Setting.Faults = model.Faults{Loss: 1, Dup: 1, Crash: 1, Restart: 1, Partition: 1}
			scope.Setting.Channels = rapid.SampledFrom([]model.Channels{model.FIFO, model.Unordered}).Draw(t, "channels")
		}
		c := specimen.Start(t, algorithm, scope).Walk(t, 10, func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") })
		replayed := replay(t, algorithm, reread(t, c.Trace(t)))
		require.True(t, replayed.Reproduced, replayed.Explanation)
	})
}

func TestRecordKeepsUnexportedFieldsAndStopsAtTheViolation(t *testing.T) {
	recorded := specimen.Start(t, specimen.Gossip("", 1), spec.Sizes(3, 3)).Walk(t, 9, specimen.First).Trace(t)
	assert.Equal(t, 1, recorded.Len(), "the first delivery tells node 2 of a second UID")
	assert.Equal(t, []int{1}, recorded.Violation.Nodes)

	last := specimen.All(t)["correct"].Trace(t).Steps[3].State
	assert.JSONEq(t, `{"uid": 3, "send": 0, "status": "leader"}`, string(last.Nodes[2]))
	assert.Equal(t, []int{2}, last.Leaders)
}

func TestEditedTracesDoNotReproduce(t *testing.T) {
	raw := func(text string) json.RawMessage { return json.RawMessage(text) }
	cases := specimen.All(t)
	for _, e := range []struct {
		name, of string
		at       int
		edit     func(*trace)
	}{
		{"start state", "sync", 0, func(tr *trace) { tr.Steps[0].State.Nodes[0] = tr.Steps[0].State.Nodes[1] }},
		{"unexported field", "sync", 1, func(tr *trace) { tr.Steps[1].State.Nodes[0] = raw(`{"uid":1,"send":9,"status":"unknown"}`) }},
		{"UIDs", "sync", 0, func(tr *trace) { tr.UIDs[0] = 7 }},
		{"message sent", "sync", 2, func(tr *trace) { tr.Steps[2].Sent[0].Message = raw("9") }},
		{"message left out", "sync", 1, func(tr *trace) { tr.Steps[1].Sent = tr.Steps[1].Sent[1:] }},
		{"step left out", "sync", 1, func(tr *trace) { tr.Steps = append(tr.Steps[:1], tr.Steps[2:]...) }},
		{"end cut off", "sync", 2, func(tr *trace) { tr.Steps = tr.Steps[:3] }},
		{"step added", "sync", 4, func(tr *trace) { tr.Steps = append(tr.Steps, tr.Steps[3]) }},
		{"coin added", "sync", 1, func(tr *trace) { tr.Steps[1].Coins = []int{0} }},
		{"verb", "sync", 1, func(tr *trace) { tr.Steps[1].Action.Verb = "leap" }},
		{"property", "sync", 3, func(tr *trace) { tr.Violation.Property = "termination" }},
		{"nodes at fault", "sync", 3, func(tr *trace) { tr.Violation.Nodes = []int{0} }},
		{"violation invented", "correct", 3, func(tr *trace) { tr.Violation = &counterexamples.Violation{Property: "unique-leader"} }},
		{"fault budget", "sync-faults", 1, func(tr *trace) { tr.Setting.Faults.Loss = 0 }},
		{"loss left out", "sync-faults", 1, func(tr *trace) { tr.Steps[1].Action.Lost, tr.Steps[1].Action.Unsent = nil, []int{1, 2} }},
		{"crash hidden", "sync-faults", 2, func(tr *trace) { tr.Steps[2].State.Crashed = nil }},
		{"message delivered", "async", 2, func(tr *trace) { tr.Steps[2].Action.Message = raw(`{"About":9,"Text":"psst"}`) }},
		{"receiver", "async", 1, func(tr *trace) { tr.Steps[1].Action.Node = 2 }},
		{"order", "async", 1, func(tr *trace) { tr.Steps[1], tr.Steps[2] = tr.Steps[2], tr.Steps[1] }},
		{"in flight", "async", 3, func(tr *trace) { tr.Steps[3].State.InFlight = nil }},
		{"asleep", "async", 0, func(tr *trace) { tr.Steps[0].Action.Nodes = []int{0} }},
		{"channel bound", "async", 1, func(tr *trace) { tr.Setting.ChannelBound = 1 }},
		{"partition hidden", "async-faults", 6, func(tr *trace) { tr.Steps[6].State.Severed = nil }},
		{"shared value", "machine", 4, func(tr *trace) { tr.Steps[4].State.Shared = tr.Steps[3].State.Shared }},
		{"choice of move", "machine", 2, func(tr *trace) { tr.Steps[2].Action.Index = 0 }},
		{"loop not closed", "machine", 6, func(tr *trace) { tr.LoopStart = new(3) }},
		{"loop left out", "lasso", 3, func(tr *trace) { tr.LoopStart = nil }},
		{"loop unfair under strong fairness", "machine", 6, func(tr *trace) { tr.Setting.Fairness = model.StrongFairness }},
		{"scheduler", "field", 1, func(tr *trace) { tr.Params["scheduler"] = "fair" }},
	} {
		t.Run(e.name, func(t *testing.T) {
			edited := reread(t, cases[e.of].Trace(t))
			e.edit(edited)
			replayed := replay(t, cases[e.of].Spec, reread(t, edited))
			assert.False(t, replayed.Reproduced)
			assert.Equal(t, e.at, replayed.DivergedAt, replayed.Explanation)
		})
	}
}

func TestALoopThatStarvesAMoveIsNoCounterexample(t *testing.T) {
	c := specimen.Start(t, specimen.Workshop(), spec.Sizes(1, 1)).Take(t, specimen.Move(-1, "tick"), specimen.Move(-1, "tick"))
	forged := c.Loop(0).Trace(t)
	require.Nil(t, forged.Violation)
	forged.Violation = &counterexamples.Violation{Property: "all-finish", Nodes: []int{0}}
	assert.False(t, replay(t, c.Spec, forged).Reproduced)

	forged.Setting.Fairness = model.NoFairness
	assert.True(t, replay(t, c.Spec, forged).Reproduced, "without fairness, the same loop counts")
}

func TestAFixIsReported(t *testing.T) {
	cases := specimen.All(t)

	diverged := replay(t, specimen.Election(specimen.Sound), cases["sync"].Trace(t))
	assert.Equal(t, 1, diverged.DivergedAt)
	assert.True(t, diverged.Gone)
	assert.Contains(t, diverged.Explanation, `diverges at step 1: node 2 is now {"uid":2,"send":0`)

	relaxed := replay(t, specimen.Gossip("psst", 3), cases["async"].Trace(t))
	assert.False(t, relaxed.Reproduced)
	assert.True(t, relaxed.Gone)
	assert.Contains(t, relaxed.Explanation, "The violation is gone")

	stricter := replay(t, specimen.Gossip("psst", 1), cases["async"].Trace(t))
	assert.False(t, stricter.Reproduced || stricter.Gone)
	assert.Equal(t, 1, stricter.DivergedAt)
}

func TestATraceOfSomethingElseIsAnError(t *testing.T) {
	cases := specimen.All(t)
	_, err := counterexamples.Replay(specimen.Election(specimen.Sound), cases["async"].Trace(t))
	require.ErrorContains(t, err, `unknown property "hears-few"`)

	_, err = counterexamples.Replay(specimen.Gossip("", 1), cases["correct"].Trace(t))
	require.ErrorContains(t, err, fmt.Sprintf("the trace's model is %q", kernel.KindSync))

	onALine := cases["correct"].Trace(t)
	onALine.Network = cases["field"].Trace(t).Network
	_, err = counterexamples.Replay(specimen.Election(specimen.Sound), onALine)
	require.ErrorContains(t, err, "cannot run on the trace's network")
}
