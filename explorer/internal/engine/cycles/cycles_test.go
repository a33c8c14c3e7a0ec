package cycles

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
)

func never() bool { return false }

// chain returns a graph in which state i leads to next[i]. The steps from the states in prompted have no task.
func chain(next []uint32, prompted ...uint32) *graph {
	g := &graph{labels: []bfs.Label{{Task: 0}, {Task: bfs.NoTask}}, tasks: map[any]int32{"": 0}, interrupted: never}
	var idle stateSet
	for _, state := range prompted {
		idle.add(state)
	}
	g.first.push(0)
	for state, to := range next {
		g.parent.push(nowhere)
		if to != nowhere {
			g.to.push(to)
			g.kind.push(map[bool]uint16{true: 1}[idle.has(uint32(state))])
		}
		g.first.push(g.to.size)
	}
	return g
}

func TestSettlingIsTheLongestStretchBeforeTheLastBadState(t *testing.T) {
	below := func(limit uint32) func(uint32) bool { return func(state uint32) bool { return state < limit } }
	for name, c := range map[string]struct {
		graph   *graph
		bad     func(uint32) bool
		steps   int
		bounded bool
	}{
		"to an end":            {chain([]uint32{1, 2, 3, nowhere}), below(3), 3, true},
		"into a good loop":     {chain([]uint32{1, 2, 3, 2}), below(2), 2, true},
		"through a good state": {chain([]uint32{1, 2, 3, nowhere}), func(s uint32) bool { return s == 2 }, 3, true},
		"between disturbances": {chain([]uint32{1, 2, 3, 4, nowhere}, 1), func(s uint32) bool { return s != 1 && s != 4 }, 2, true},
		"into a bad loop":      {chain([]uint32{1, 2, 1}), below(2), 0, false},
	} {
		steps, bounded := c.graph.settling(c.bad)
		assert.Equal(t, c.bounded, bounded, name)
		if bounded {
			assert.Equal(t, c.steps, steps, name)
		}
	}
}

func TestALongLoopNeedsNoDeepStack(t *testing.T) {
	next := make([]uint32, 3*pageSize)
	for state := range next {
		next[state] = uint32((state + 1) % len(next))
	}
	g := chain(next)
	g.levels = []uint32{0}
	lasso, _ := g.shortLasso(stems{path: g.shortestPath, nearestFirst: func(yield func(uint32, int) bool) {
		yield(0, 0)
	}}, &loopRule{within: anyState, marked: anyState}, unlimited)
	assert.Len(t, lasso.edges, len(next))
}

func TestALoopHeldTogetherByALeakingCoinIsNotClosed(t *testing.T) {
	// A coin leads from state 0 to 1 or 2, and only 1 leads back.
	g := &graph{labels: []bfs.Label{{Flips: true}, {Flips: true, Again: true}, {}}, tasks: map[any]int32{"": 0}, interrupted: never}
	for edge, to := range []uint32{1, 2, 0} {
		g.to.push(to)
		g.kind.push(uint16(edge))
		g.parent.push(nowhere)
	}
	for _, first := range []uint32{0, 2, 3, 3} {
		g.first.push(first)
	}
	assert.NotNil(t, g.fairSCCs(&loopRule{within: anyState, marked: anyState}))
	assert.Nil(t, g.fairSCCs(&loopRule{within: anyState, marked: anyState, closed: true}))
}

// toss returns a graph whose state 0 flips a coin with so many outcomes, each of which is a state that leads back.
func toss(outcomes uint32, interrupted func() bool) *graph {
	g := &graph{
		labels: []bfs.Label{{Flips: true}, {Flips: true, Again: true}, {}}, tasks: map[any]int32{"": 0},
		levels: []uint32{0}, interrupted: interrupted,
	}
	g.first.push(0)
	g.parent.push(nowhere)
	first := &bfs.Vertex{}
	for i := range outcomes {
		first.Edges = append(first.Edges, bfs.Edge{To: i + 1, Label: uint16(min(i, 1))})
	}
	g.add(first)
	for range outcomes {
		g.add(&bfs.Vertex{Depth: 1, Edges: []bfs.Edge{{To: 0, Label: 2}}})
	}
	return g
}

func TestOutcomesAreScannedOnceForTheirAction(t *testing.T) {
	const outcomes = 1000
	g, rule, asked := toss(outcomes, nil), closedLoop(anyState), 0
	for edge := range uint32(outcomes) {
		assert.Equal(t, edge, g.permitted(rule, edge, outcomes, func(uint32) bool { asked++; return true }))
	}
	assert.LessOrEqual(t, asked, 2*outcomes)
}

func TestATourOfVeryManyOutcomesStopsWhenInterrupted(t *testing.T) {
	const outcomes = 20_000
	polls := 0
	// The search for components asks about once for each outcome, and so does the tour.
	g := toss(outcomes, func() bool { polls++; return polls == outcomes+500 })
	_, reached := g.shortLasso(g.anyRun(), closedLoop(anyState), unlimited)
	assert.True(t, reached)
	assert.True(t, g.halted)
	assert.Equal(t, outcomes+500, polls)
}
