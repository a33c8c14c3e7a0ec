package catalog_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/alertbubble"
	"github.com/recount-checker/recount/algorithms/candidacy"
	"github.com/recount-checker/recount/algorithms/gradient"
	"github.com/recount-checker/recount/algorithms/sparsechoice"
	"github.com/recount-checker/recount/algorithms/voronoi"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// fieldRun steps a field program through the reference semantics.
type fieldRun struct {
	t    *testing.T
	plan *spec.Plan
	sys  *kernel.System
	run  kernel.Run
}

// startField starts on a graph of the UIDs 1..n given as paths, such as "1-3-2 2-4".
func startField(t *testing.T, algorithm spec.Spec, paths, words string) *fieldRun {
	t.Helper()
	var edges []topology.Edge
	var uids []model.UID
	for path := range strings.FieldsSeq(paths) {
		for i := 0; i+2 < len(path); i += 2 {
			edge := topology.Edge{From: int(path[i] - '1'), To: int(path[i+2] - '1')}
			for edges = append(edges, edge); len(uids) <= max(edge.From, edge.To); {
				uids = append(uids, model.UID(len(uids)+1))
			}
		}
	}
	network, err := topology.FromEdges(len(uids), false, edges)
	require.NoError(t, err)
	r := &fieldRun{t: t}
	r.plan, err = algorithm.Plan(fieldScope(t, fmt.Sprintf("n=%d %s", len(uids), words)))
	require.NoError(t, err)
	r.begin(model.Instance{Network: network, UIDs: uids})
	return r
}

func (r *fieldRun) begin(instance model.Instance) {
	var err error
	r.sys, err = r.plan.System(instance)
	require.NoError(r.t, err)
	start, err := r.sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
	require.NoError(r.t, err)
	r.run.Steps = []kernel.Step{start}
}

func (r *fieldRun) take(action kernel.Action) *fieldRun {
	step, err := r.sys.Apply(r.run.Last(), action, nil)
	require.NoError(r.t, err)
	r.run.Steps = append(r.run.Steps, step)
	return r
}

func (r *fieldRun) fire(uids string) *fieldRun {
	for word := range strings.FieldsSeq(uids) {
		uid, err := strconv.Atoi(word)
		require.NoError(r.t, err)
		r.take(kernel.Action{Verb: kernel.Fire, Node: uid - 1})
	}
	return r
}

func (r *fieldRun) ended() bool {
	ended, err := r.sys.Ended(r.run.Last())
	require.NoError(r.t, err)
	return ended
}

func (r *fieldRun) settle() *fieldRun {
	for !r.ended() {
		require.Less(r.t, r.run.Len(), 100)
		r.take(kernel.Action{Verb: kernel.Round})
	}
	return r
}

// repeat fires in the given order until a lap ends where an earlier one began.
func (r *fieldRun) repeat(uids string) *fieldRun {
	var laps []int
	for !r.run.Lasso {
		require.Less(r.t, len(laps), 100)
		laps = append(laps, r.run.Len())
		last := r.fire(uids).run.Last()
		if i := slices.IndexFunc(laps, func(step int) bool { return r.run.Steps[step].State.Equal(last) }); i >= 0 {
			r.run.Lasso, r.run.LoopStart = true, laps[i]
		}
	}
	return r
}

func (r *fieldRun) exports() string { return strings.Trim(fmt.Sprint(r.run.Last().Nodes), "[]") }

func (r *fieldRun) violated() string {
	claim, found, _, err := judge.First(r.plan.Claims, r.sys, r.run)
	require.NoError(r.t, err)
	if found == nil {
		return ""
	}
	return r.plan.Claims[claim].Name
}

func TestReferenceFixedPoints(t *testing.T) {
	const line = "1-2-3-4-5-6-7"
	for _, c := range []struct {
		algorithm spec.Spec
		graph     string
		rounds    int
		exports   string
	}{
		{gradient.Spec, "1-2-3-4-5", 5, "0 1 2 3 4"},
		{sparsechoice.Spec, line, 10, "1/0 1/1 -/2 -/2 6/1 6/0 6/1"},
		{candidacy.Spec, line, 6, "1/0 1/1:1 1/2:1-2 4/0 4/1:4 4/2:4-5 7/0"},
		{voronoi.Spec, line, 7, "1/0@1/0 1/1:1@1/1 1/2:1-2@4/1 4/0@4/0 4/1:4@4/1 4/2:4-5@7/1 7/0@7/0"},
		{alertbubble.Spec, "1-2-3-4-5-6-1", 7, "A0/0/5/5 A1/1/2/5 A2/2/1/5 . A2/6/1/5 A1/1/2/5"},
	} {
		r := startField(t, c.algorithm, c.graph, "").settle()
		assert.Equal(t, c.exports, r.exports())
		assert.Equal(t, c.rounds, r.run.Len(), c.algorithm.Name())
		assert.Empty(t, r.violated())
	}
}

func TestFixedPointsThatRefuteAProperty(t *testing.T) {
	for _, c := range []struct {
		algorithm                      spec.Spec
		graph, words, firings, exports string
	}{
		{sparsechoice.Spec, "1-2-3", "leader-elected fair", "1 2 2 3", "1/0 1/1 3/0"},
		{sparsechoice.Spec, "1-2", "min-uid-elected area=5 start=2/1,2/0", "", "2/1 2/0"},
		{sparsechoice.Spec, "1-2-3", "all-decide", "", "1/0 1/1 -/2"},
		{sparsechoice.Spec, "1-2-3-4", "follows-a-leader fair", "2 1 3 3 2 2 4", "1/0 1/1 2/1 4/0"},
		{sparsechoice.Spec, "1-2-5-4-3", "follows-a-leader", "", "1/0 1/1 3/0 2/1 -/2"},
		{candidacy.Spec, "1-3-2-4 2-5", "beyond-area", "", "1/0 1/2:1-3 1/1:1 4/0 5/0"},
		{voronoi.Spec, "1-3-2-4", "cluster-is-candidate", "", "1/0@1/0 1/2:1-3@4/1 1/1:1@1/1 4/0@4/0"},
		{voronoi.Spec, "1-5-2-4-3", "lowest-nearest-leader", "", "1/0@1/0 1/2:1-5@3/2 3/0@3/0 3/1:3@3/1 1/1:1@1/1"},
	} {
		r := startField(t, c.algorithm, c.graph, c.words).fire(c.firings).settle()
		assert.Equal(t, c.exports, r.exports())
		assert.Equal(t, strings.Fields(c.words)[0], r.violated())
	}
}

func TestAGhostCirclesForEver(t *testing.T) {
	r := startField(t, sparsechoice.Spec, "1-2", "start=0/0,2/inf")
	assert.Equal(t, "1/inf 0/0", r.take(kernel.Action{Verb: kernel.Round}).exports())
	assert.Equal(t, "0/0 2/inf", r.take(kernel.Action{Verb: kernel.Round}).exports())

	r = startField(t, sparsechoice.Spec, "1-2-3-4-5-6-1", "fair area=3 start=-/3,-/2,0/1,0/0,5/inf,6/inf")
	assert.Equal(t, "settles", r.repeat("5 4 3 2 1 6").violated())
}

func TestAVanishedLeaderIsGhostEnough(t *testing.T) {
	r := startField(t, sparsechoice.Spec, "2-3-4-5-6-7-2 1-5", "fair area=3 start=churn").fire("1 5 4 3 2 2 3 2 4 3 2")
	cut := slices.Sorted(slices.Values(slices.Concat(r.sys.Instance().Network.In(0), r.sys.Instance().Network.Out(0))))
	r.take(kernel.Action{Verb: kernel.Sever, Links: cut})
	require.Equal(t, "1/0 -/3 -/2 1/1 1/0 6/inf 7/inf", r.exports())
	assert.Equal(t, "settles", r.repeat("6 5 4 3 2 7 1").violated())
}

func TestAMarkChasesTheProcessForEver(t *testing.T) {
	r := startField(t, alertbubble.Spec, "1-2-3", "fair counts=off start=.,.,T")
	assert.Equal(t, "settles", r.repeat("1 2 3 2 1 1 2").violated())
}

func TestAProcessOutrunsItsWave(t *testing.T) {
	pulse := func(algorithm spec.Spec) *fieldRun {
		return startField(t, algorithm, "1-2-3-4-1", "fair scenario=pulse max-hops=3 counts=off").fire("1 2").
			take(kernel.Action{Verb: kernel.Sense, Name: "clear", Index: 1}).fire("1")
	}
	r := pulse(alertbubble.Spec)
	assert.Equal(t, "T A1 . .", r.exports())
	assert.Equal(t, "extinguished", r.repeat("3 2 1 4").violated())

	r = pulse(alertbubble.Repaired)
	for i := 0; !r.ended(); i++ {
		require.Less(t, i, 100)
		r.fire(string("3214"[i%4]))
	}
	assert.Equal(t, ". . . .", r.exports())
}

func TestOneHeavyEdgeLeavesTwoLeaders(t *testing.T) {
	network, err := topology.FromEdges(2, false, []topology.Edge{{From: 0, To: 1, Weight: 4 * model.Unit}})
	require.NoError(t, err)
	for words, violated := range map[string]string{"area=8": "", "area=8 separation": "separation", "area=8 half-area-apart": ""} {
		scope := fieldScope(t, words)
		scope.Instances.Networks = []*model.Network{network}
		r := &fieldRun{t: t}
		r.plan, err = sparsechoice.Spec.Plan(scope)
		require.NoError(t, err)
		r.begin(model.Instance{Network: network, UIDs: []model.UID{1, 2}})
		assert.Equal(t, "1/0 2/0", r.settle().exports())
		assert.Equal(t, violated, r.violated(), words)
	}
}
