package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/bellmanford"
	"github.com/recount-checker/recount/algorithms/bfs"
	"github.com/recount-checker/recount/algorithms/bfschildren"
	"github.com/recount-checker/recount/algorithms/bfselection"
	"github.com/recount-checker/recount/algorithms/bully"
	"github.com/recount-checker/recount/algorithms/ghs"
	"github.com/recount-checker/recount/algorithms/ghsasync"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/itairodeh"
	"github.com/recount-checker/recount/algorithms/paxos"
	"github.com/recount-checker/recount/algorithms/raftelection"
	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// These tests look inside single runs, at what the theorems leave open: tie-breaks, and who sends what.

// story is one run through the reference semantics, told step by step.
type story struct {
	t     *testing.T
	sys   *kernel.System
	state *kernel.State
	sent  []kernel.Sent // By the last step.
	total int           // Messages so far.
}

func begin(t *testing.T, s spec.Spec, scope spec.Scope) *story {
	t.Helper()
	plan := planOf(t, s, scope)
	instance, err := plan.Instances.One(plan.Class, plan.Program.Signature().Knows, slices.Max(plan.Sizes))
	require.NoError(t, err)
	sys, err := plan.System(instance)
	require.NoError(t, err)
	run := &story{t: t, sys: sys}
	run.take(kernel.Action{Verb: kernel.Start})
	return run
}

func (r *story) take(action kernel.Action) {
	r.t.Helper()
	step, err := r.sys.Apply(r.state, action, nil)
	require.NoError(r.t, err)
	r.state, r.sent, r.total = step.State, step.Sent, r.total+len(step.Sent)
}

// finish takes the first enabled action until there is none.
func (r *story) finish() *story {
	r.t.Helper()
	for range 10_000 {
		actions, err := r.sys.Actions(r.state)
		require.NoError(r.t, err)
		if len(actions) == 0 {
			return r
		}
		r.take(actions[0])
	}
	require.FailNow(r.t, "the run does not end")
	return nil
}

// play runs lines such as "2>1: ..." (deliver from the second node to the first), "2 timeout: ..." and "2 restart: ...".
// After the colon stands the state of the node that acted, and what it sent to whom.
func (r *story) play(script ...string) {
	r.t.Helper()
	links := r.sys.Instance().Network.Links()
	for _, line := range script {
		event, _, _ := strings.Cut(line, ":")
		action := kernel.Action{Verb: kernel.Timeout, Node: int(event[0] - '1')}
		if event[1] == '>' {
			from, to := action.Node, int(event[2]-'1')
			link := slices.IndexFunc(links, func(l model.Link) bool { return l.From == from && l.To == to })
			require.NotEmpty(r.t, r.state.Channels[link], line)
			action = kernel.Action{Verb: kernel.Deliver, Node: to, Link: link, Message: r.state.Channels[link][0]}
		} else if strings.HasSuffix(event, "restart") {
			action.Verb = kernel.Restart
		}
		r.take(action)
		got := fmt.Sprintf("%s: %v", event, r.state.Nodes[action.Node])
		for _, m := range r.sent {
			got += fmt.Sprintf(", %v to %d", m.Message, links[m.Link].To+1)
		}
		require.Equal(r.t, line, got)
	}
}

// each returns a field of every node's state.
func each[S, V any](r *story, field func(S) V) (values []V) {
	for _, state := range r.state.Nodes {
		values = append(values, field(state.(S)))
	}
	return values
}

// diamond joins the first node to the last through each of the two others.
func diamond(t *testing.T, uids ...model.UID) spec.Scope {
	network, err := topology.FromEdges(4, false, []topology.Edge{{To: 1}, {To: 2}, {From: 1, To: 3}, {From: 2, To: 3}})
	require.NoError(t, err)
	return spec.Scope{Instances: topology.Selection{Networks: []*model.Network{network}, UIDs: topology.Exactly(uids...)}}
}

func TestTiesGoToTheSmallestSender(t *testing.T) {
	want := []model.UID{0, 1, 1, 2}
	for _, uids := range [][]model.UID{{1, 2, 3, 4}, {1, 3, 2, 4}} {
		t.Run("bfs", func(t *testing.T) {
			run := begin(t, bfs.Spec, diamond(t, uids...)).finish()
			assert.Equal(t, want, each(run, func(s bfs.State) model.UID { return s.Parent }))
		})
		t.Run("bfs-children", func(t *testing.T) {
			run := begin(t, bfschildren.Spec, diamond(t, uids...)).finish()
			assert.Equal(t, want, each(run, func(s bfschildren.State) model.UID { return s.Parent }))
		})
		t.Run("bellman-ford", func(t *testing.T) {
			run := begin(t, bellmanford.Spec, diamond(t, uids...)).finish()
			assert.Equal(t, want, each(run, func(s bellmanford.State) model.UID { return s.Parent }))
		})
		t.Run("bfs-election", func(t *testing.T) {
			run := begin(t, bfselection.Spec, diamond(t, uids...))
			run.take(kernel.Action{Verb: kernel.Round})
			run.take(kernel.Action{Verb: kernel.Round})
			tree, _ := run.state.Nodes[3].(bfselection.State).Trees.Get(1)
			assert.Equal(t, model.UID(2), uids[1+tree.Up])
			assert.Equal(t, []int{0, 0, 0, 0}, each(run.finish(), func(s bfselection.State) int { return s.Trees.Len() }))
		})
	}
}

func TestBellmanFordKeepsItsParentAgainstAnEqualLaterOffer(t *testing.T) {
	t.Run("bellman-ford", func(t *testing.T) {
		// Node 5 is at distance 3 through node 4 after two rounds, and through nodes 2 and 3 after three.
		network, err := topology.FromEdges(5, false, []topology.Edge{
			{To: 1}, {From: 1, To: 2}, {From: 2, To: 4}, {To: 3}, {From: 3, To: 4, Weight: 2 * model.Unit},
		})
		require.NoError(t, err)
		run := begin(t, bellmanford.Spec, spec.Scope{Instances: topology.Selection{Networks: []*model.Network{network}}}).finish()
		assert.Equal(t, []model.UID{0, 1, 2, 1, 4}, each(run, func(s bellmanford.State) model.UID { return s.Parent }))
	})
}

func TestMessagesOfOneRun(t *testing.T) {
	sized := func(family topology.Family, n int) spec.Scope {
		return spec.Scope{MinSize: n, MaxSize: n, Instances: topology.Selection{Family: family}}
	}
	for _, c := range []struct {
		algorithm string
		scope     spec.Scope
		messages  int
	}{
		{"echo", sized(topology.Complete, 5), 20},   // 2E.
		{"hs-async", sized(topology.Biring, 3), 23}, // As many as hs, whatever the schedule.
		// Level 0: 2 probes, 2 connects and a rename. Level 1: a report and a choice.
		{"ghs", sized(topology.Line, 2), 7},
		// Level 0: 6 probes, 4 connects and 3 renames. Level 1: one report and one choice on each edge.
		{"ghs", sized(topology.Line, 4), 19},
		// Each end sends a connect, an initiate and a report.
		{"ghs-async", sized(topology.Line, 2), 6},
		// 3 each of connect, initiate and report; two tests that answer each other on the edge left out; and a test
		// and its reject on the edge 1-3, which node 1 tries before it absorbs node 3.
		{"ghs-async", sized(topology.Complete, 3), 13},
	} {
		t.Run(c.algorithm, func(t *testing.T) {
			assert.Equal(t, c.messages, begin(t, entry(t, c.algorithm), c.scope).finish().total)
		})
	}
}

func TestTheCoresLargerEndLeads(t *testing.T) {
	// With equal weights the core is the edge 1-2, which absorbs the others.
	want := []model.Status{model.Follower, model.Leader, model.Follower, model.Follower}
	t.Run("ghs", func(t *testing.T) {
		run := begin(t, ghs.Spec, diamond(t, 1, 2, 3, 4)).finish()
		assert.Equal(t, want, each(run, func(s ghs.State) model.Status { return s.Status }))
	})
	t.Run("ghs-async", func(t *testing.T) {
		run := begin(t, ghsasync.Spec, diamond(t, 1, 2, 3, 4)).finish()
		assert.Equal(t, 1, slices.Index(each(run, func(s ghsasync.State) model.Status { return s.Status }), model.Leader))
		assert.Equal(t, []int{1, 1, 1, 1}, each(run, func(s ghsasync.State) int { return s.Level }))
	})
}

func TestGHSKeepsToItsTimetable(t *testing.T) {
	t.Run("ghs", func(t *testing.T) {
		// On one edge a level has 8 rounds. The second finds no edge, and its choice is the last message.
		run, got := begin(t, ghs.Spec, spec.Sizes(2, 2)), map[int]ghs.Kind{}
		for round := 1; round <= 12; round++ {
			run.take(kernel.Action{Verb: kernel.Round})
			for _, m := range run.sent {
				got[round] = m.Message.(ghs.Message).Kind
			}
		}
		assert.Equal(t, map[int]ghs.Kind{1: ghs.Probe, 6: ghs.Connect, 7: ghs.Rename, 10: ghs.Report, 12: ghs.Choice}, got)

		// Both ends take a chosen edge into the tree in the round of its connect, which is round 8 on three nodes.
		run = begin(t, ghs.Spec, spec.Sizes(3, 3))
		for range 8 {
			run.take(kernel.Action{Verb: kernel.Round})
		}
		assert.Equal(t, []int{1, 2, 1}, each(run, func(s ghs.State) int { return s.Tree.Len() }))
	})
}

func TestGHSBuildsTheTreeThatIsAskedFor(t *testing.T) {
	triangle, err := topology.FromEdges(3, false, []topology.Edge{
		{To: 1, Weight: 1 * model.Unit}, {From: 1, To: 2, Weight: 2 * model.Unit}, {To: 2, Weight: 3 * model.Unit},
	})
	require.NoError(t, err)
	for tree, degrees := range map[string][]int{"min": {1, 2, 1}, "max": {1, 1, 2}} {
		t.Run("ghs/"+tree, func(t *testing.T) {
			run := begin(t, ghs.Spec, spec.Scope{
				Instances: topology.Selection{Networks: []*model.Network{triangle}}, Params: map[string]string{"tree": tree},
			}).finish()
			assert.Equal(t, degrees, each(run, func(s ghs.State) int { return s.Tree.Len() }))
		})
	}
}

func TestDrawsStartFromOne(t *testing.T) {
	t.Run("itai-rodeh", func(t *testing.T) {
		// Every coin of a story falls on its first outcome, so both nodes tie, and draw again in round 2.
		run := begin(t, itairodeh.Spec, spec.Sizes(2, 2))
		for range 3 {
			assert.Equal(t, []int{1, 1}, each(run, func(s itairodeh.State) int { return s.Draw }))
			run.take(kernel.Action{Verb: kernel.Round})
		}
	})
}

// refutes reports whether the condition of one of an algorithm's properties rejects a made-up state of the story's instance.
func (r *story) refutes(s spec.Spec, property string, nodes ...kernel.Value) bool {
	claim := planOf(r.t, s, spec.Scope{Properties: []string{property}}).Claims[0]
	holds, err := claim.Condition.Holds(r.sys, &kernel.State{Nodes: nodes})
	require.NoError(r.t, err)
	return !holds
}

func TestInvariantsRejectStatesThatNoVariantReaches(t *testing.T) {
	t.Run("hs", func(t *testing.T) {
		run := begin(t, hs.Spec, spec.Sizes(2, 2))
		assert.True(t, run.refutes(hs.Spec, "phase-survivors", hs.State{Phase: 1}, hs.State{Phase: 1}))
		assert.False(t, run.refutes(hs.Spec, "phase-survivors", hs.State{Phase: 1}, hs.State{}))
	})
	t.Run("ghs", func(t *testing.T) {
		// Kruskal's algorithm leaves out the edge 2-3, which is port 1 at both ends.
		run := begin(t, ghs.Spec, spec.Scope{MinSize: 3, MaxSize: 3, Instances: topology.Selection{Family: topology.Complete}})
		none, wrong := ghs.State{}, ghs.State{Tree: model.SetOf[model.Port](1)}
		assert.True(t, run.refutes(ghs.Spec, "safe-edges", none, wrong, none))
		assert.True(t, run.refutes(ghs.Spec, "safe-edges", none, none, wrong))
		assert.False(t, run.refutes(ghs.Spec, "safe-edges", wrong, none, none))
	})
}

func TestTheCommitGuardAsksForEveryManager(t *testing.T) {
	t.Run("two-phase-commit", func(t *testing.T) {
		run := begin(t, twophasecommit.Spec, spec.Sizes(2, 2))
		done := twophasecommit.State{Phase: twophasecommit.Committed}
		assert.False(t, run.refutes(twophasecommit.Spec, "can-commit", done, done))
		assert.True(t, run.refutes(twophasecommit.Spec, "can-commit", done, twophasecommit.State{}))
	})
}

func TestHSPhasesDoubleInLength(t *testing.T) {
	t.Run("hs", func(t *testing.T) {
		phaseOf := planOf(t, hs.Spec, spec.Scope{Properties: []string{"phase-message-bound"}}).Claims[0].Cost.Phase
		for round, want := range map[int]int{1: 0, 2: 0, 3: 1, 6: 1, 7: 2, 14: 2, 15: 3} {
			assert.Equal(t, want, phaseOf(round), round)
		}
	})
}

func TestStories(t *testing.T) {
	three := spec.Scope{MinSize: 3, MaxSize: 3, Setting: model.Setting{Faults: model.Faults{Restart: 2, Crash: 1}}}
	// A state is role, term, vote and votes won.
	t.Run("raft-election", func(t *testing.T) {
		begin(t, raftelection.Spec, three).play(
			"1 timeout: {candidate 1 1 set[1]}, {request-vote 1} to 2, {request-vote 1} to 3",
			"3 timeout: {candidate 1 3 set[3]}, {request-vote 1} to 1, {request-vote 1} to 2",
			"1>2: {follower 1 1 set[]}, {vote 1} to 1",
			"2 restart: {follower 1 1 set[]}",
			"3>2: {follower 1 1 set[]}",
			"2>1: {leader 1 1 set[]}, {heartbeat 1} to 2, {heartbeat 1} to 3",
			"1>3: {candidate 1 3 set[3]}",
			"1>3: {follower 1 3 set[]}",
			"2 timeout: {candidate 2 2 set[2]}, {request-vote 2} to 1, {request-vote 2} to 3",
			"1>2: {candidate 2 2 set[2]}",
			"2>1: {follower 2 2 set[]}, {vote 2} to 2",
			"2 restart: {follower 2 2 set[]}",
			"1>2: {follower 2 2 set[]}",
		)
	})
	// A state is promised, accepted, proposer, ballot, awaited kind, replies, best proposal and chosen value.
	t.Run("paxos", func(t *testing.T) {
		twice := three
		twice.Params = map[string]string{"attempts": "2"}
		begin(t, paxos.Spec, twice).play(
			"1 timeout: {1 {0 0} 1 1 promise set[1] {0 0} 0}, {prepare 1 {0 0}} to 2, {prepare 1 {0 0}} to 3",
			"1>3: {1 {0 0} 0 0 none set[] {0 0} 0}, {promise 1 {0 0}} to 1",
			"3>1: {1 {1 1} 1 1 accepted set[1] {1 1} 0}, {accept 1 {1 1}} to 2, {accept 1 {1 1}} to 3",
			"1>3: {1 {1 1} 0 0 none set[] {0 0} 0}, {accepted 1 {0 0}} to 1",
			"2 timeout: {2 {0 0} 2 2 promise set[2] {0 0} 0}, {prepare 2 {0 0}} to 1, {prepare 2 {0 0}} to 3",
			"1>2: {2 {0 0} 2 2 promise set[2] {0 0} 0}",
			"2>3: {2 {1 1} 0 0 none set[] {0 0} 0}, {promise 2 {1 1}} to 2",
			"3>2: {2 {2 1} 2 2 accepted set[2] {2 1} 0}, {accept 2 {2 1}} to 1, {accept 2 {2 1}} to 3",
			"3>1: {1 {1 1} 1 1 none set[] {0 0} 1}",
			"2 restart: {2 {2 1} 2 2 none set[] {0 0} 0}",
			"2 timeout: {4 {2 1} 2 4 promise set[2] {2 1} 0}, {prepare 4 {0 0}} to 1, {prepare 4 {0 0}} to 3",
		)
		run := begin(t, paxos.Spec, twice)
		run.play(
			"1 timeout: {1 {0 0} 1 1 promise set[1] {0 0} 0}, {prepare 1 {0 0}} to 2, {prepare 1 {0 0}} to 3",
			"1>3: {1 {0 0} 0 0 none set[] {0 0} 0}, {promise 1 {0 0}} to 1",
			"3>1: {1 {1 1} 1 1 accepted set[1] {1 1} 0}, {accept 1 {1 1}} to 2, {accept 1 {1 1}} to 3",
			"1 timeout: {3 {1 1} 1 3 promise set[1] {1 1} 0}, {prepare 3 {0 0}} to 2, {prepare 3 {0 0}} to 3",
		)
		_, err := run.sys.Apply(run.state, kernel.Action{Verb: kernel.Timeout}, nil)
		require.ErrorIs(t, err, kernel.ErrDisabled, "a third attempt")

		// Among five, a ballot can be abandoned with a promise in hand, which must not count for the next.
		twice.MinSize, twice.MaxSize = 5, 5
		run = begin(t, paxos.Spec, twice)
		run.take(kernel.Action{Verb: kernel.Timeout})
		run.play("1>3: {1 {0 0} 0 0 none set[] {0 0} 0}, {promise 1 {0 0}} to 1", "3>1: {1 {0 0} 1 1 promise set[1 3] {0 0} 0}")
		run.take(kernel.Action{Verb: kernel.Timeout})
		assert.Equal(t, model.SetOf[model.NodeID](1), run.state.Nodes[0].(paxos.State).Replies)
	})
	// A state is UID, role and leader.
	t.Run("bully", func(t *testing.T) {
		run := begin(t, bully.Spec, three)
		run.play("3>1: {1 following 3}", "3>2: {2 following 3}", "1>3: {3 leading 3}, coordinator to 1")
		run.take(kernel.Action{Verb: kernel.Crash, Node: 2})
		run.play(
			"3>1: {1 following 3}",
			"1>2: {2 challenging 0}, alive to 1, election to 3",
			"2>1: {1 following 3}",
			"1 timeout: {1 challenging 0}, election to 2, election to 3",
			"1>2: {2 challenging 0}, alive to 1",
			"2>1: {1 waiting 0}",
			"2 timeout: {2 leading 2}, coordinator to 1, coordinator to 3",
			"2>1: {1 following 2}",
		)
	})
}
