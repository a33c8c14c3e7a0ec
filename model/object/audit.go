package object

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/model/internal/deep"
	"github.com/recount-checker/recount/model/kernel"
)

// graph is a node's steps, in an order that does not depend on the order in which they were found.
type graph struct {
	*node
	// reached lists the states breadth first, from nil, which comes before the start.
	reached []*state
	// out holds the edges from each state. Loops are those that stay in it, and moves the others.
	out, loops, moves map[*state][]*edge
	// least holds each state's first shortest history, and first the edge with which that ends.
	least map[*state]*history
	first map[*state]*edge
}

// graphs must not be called while steps are being taken.
func (all *nodes) graphs() (graphs []*graph) {
	for _, n := range all.byPlace.Range {
		graphs = append(graphs, n.(*node).graph())
	}
	slices.SortFunc(graphs, func(a, b *graph) int { return a.identity.Site.Position - b.identity.Site.Position })
	return graphs
}

func (n *node) graph() *graph {
	g := &graph{
		node: n, reached: []*state{nil}, least: map[*state]*history{}, first: map[*state]*edge{},
		out: map[*state][]*edge{}, loops: map[*state][]*edge{}, moves: map[*state][]*edge{},
	}
	rank := map[*input]int{}
	for i, in := range slices.SortedFunc(maps.Values(n.inputs), func(a, b *input) int {
		return cmp.Or(cmp.Compare(a.verb, b.verb), cmp.Compare(a.from, b.from), a.index-b.index, cmp.Compare(a.name, b.name),
			kernel.Compare(a.message, b.message))
	}) {
		rank[in] = i
	}
	for e := range maps.Values(n.edges) {
		g.out[e.from] = append(g.out[e.from], e)
	}
	for i := 0; i < len(g.reached); i++ { // The list grows meanwhile.
		edges := g.out[g.reached[i]]
		slices.SortFunc(edges, func(x, y *edge) int {
			return cmp.Or(rank[x.history.input]-rank[y.history.input], slices.Compare(x.history.answers, y.history.answers))
		})
		for _, e := range edges {
			if e.isLoop() {
				g.loops[e.from] = append(g.loops[e.from], e)
			} else {
				g.moves[e.from] = append(g.moves[e.from], e)
			}
			if g.least[e.to] == nil {
				g.least[e.to], g.first[e.to], g.reached = g.through(e), e, append(g.reached, e.to)
			}
		}
	}
	return g
}

// through returns the least history that ends with an edge.
func (g *graph) through(e *edge) *history {
	return g.least[e.from].then(e.history.input, e.history.answers)
}

// audit repeats each step from every history that was merged into its state, and then from seeded longer ones.
func (all *nodes) audit(ctx context.Context, workers int) error {
	var trials []func()
	for _, g := range all.graphs() {
		clear(g.idle)
		for _, from := range g.reached {
			edges := g.out[from]
			if g.reuses() && from != nil {
				edges, trials = g.moves[from], append(trials, func() { g.repeatAfterLoops(ctx, from) })
			}
			for _, e := range edges {
				trials = append(trials, func() { g.repeatAfter(ctx, e) })
			}
		}
		const leastWalks, edgesPerWalk = 32, 32
		for walk := range leastWalks + len(g.edges)/edgesPerWalk {
			trials = append(trials, func() { g.walk(ctx, walk) })
		}
	}
	// Trials are handed out in order and each is finished, so the first that fails does not depend on the workers.
	var next atomic.Int64
	failures := make([]error, len(trials))
	kernel.Parallel(workers, func(int) {
		for i := next.Add(1) - 1; int(i) < len(trials) && ctx.Err() == nil; i = next.Add(1) - 1 {
			if failures[i] = kernel.Guard(func() { defer all.serialise()(); trials[i]() }); failures[i] != nil {
				next.Add(int64(len(trials)))
			}
		}
	})
	if all.strays.Load() {
		failures = append(failures, &kernel.ModelError{Cause: "role " + all.name + " sends or emits outside a step: " +
			"from View, from Events itself, or from a goroutine"})
	}
	return cmp.Or(append(failures, ctx.Err())...)
}

func (g *graph) reuses() bool { return len(g.edges) > reuseBeyond }

// repeatAfter takes every step from an edge's state, each on an object that has come by that edge.
//
// Most edges are loops, and pairs of those would be most of the work. So in a large graph, after one loop all the others are
// taken in a row on one object, which a longer history has then brought to the same state.
func (g *graph) repeatAfter(ctx context.Context, in *edge) {
	const largeGraph = 500
	h, edges := g.through(in), g.moves[in.to]
	g.follow(g.reach(h.before), in, true)
	switch loops := g.loops[in.to]; {
	case in.isLoop() && len(g.edges) > largeGraph:
		g.inARow(g.reach(h), loops, slices.Index(loops, in)) // Each comes first after some edge.
	case g.reuses() && g.first[in.to] == in: // Each step after the least history is in a trial of its own.
		return
	case g.reuses():
		g.repeatLoops(ctx, h, in.to)
	default:
		edges = g.out[in.to]
	}
	for _, out := range edges {
		if ctx.Err() == nil {
			g.follow(g.reach(h), out, false)
		}
	}
}

// repeatLoops takes each loop of a state after a history. It goes on with one object for as long as they write nothing to it,
// and returns the loops that did not, and those that may have.
func (g *graph) repeatLoops(ctx context.Context, h *history, s *state) (idle, others []*edge) {
	var object *instance
	copies := true
	for _, e := range g.loops[s] {
		if object == nil {
			if ctx.Err() != nil {
				break
			} else if object = g.reach(h); copies && (object.panicked != "" || !object.read(s, true)) {
				g.blame(h)
			}
			copies = object.snapshot != nil
		}
		if g.follow(object, e, false) {
			idle = append(idle, e)
		} else {
			object, others = nil, append(others, e)
		}
	}
	return idle, others
}

// repeatAfterLoops is repeatAfter for all the loops of a state.
//
// A loop that writes nothing leaves the very object of the least history, after which every step is repeated anyway. It
// can only have changed a global or a logger, so it is enough to take all such loops in a row before each other step.
func (g *graph) repeatAfterLoops(ctx context.Context, s *state) {
	idle, others := g.repeatLoops(ctx, g.least[s], s)
	for _, e := range others {
		if ctx.Err() == nil {
			g.repeatAfter(ctx, e)
		}
	}
	if idle == nil {
		return
	}
	for i, out := range slices.Concat(g.moves[s], others, idle[:1]) {
		if ctx.Err() == nil {
			object := g.reach(g.least[s])
			g.inARow(object, idle, i%len(idle))
			g.follow(object, out, true)
		}
	}
}

// inARow takes some loops of an object's state, from one of them round to the one before it.
func (g *graph) inARow(object *instance, loops []*edge, first int) {
	for i := range loops {
		e := loops[(first+i)%len(loops)]
		object.retake(e)
		if object.panicked != "" || !slices.Equal(object.effects, e.effects) {
			g.blame(object.history)
		}
	}
	if !object.isIn(loops[0].to) {
		g.blame(object.history)
	}
}

// blame finds the step at which a history of the graph's edges went astray.
func (g *graph) blame(h *history) {
	object, at := g.reach(nil), (*state)(nil)
	for _, step := range h.steps() {
		e := g.edges[keyOf(at, step)]
		g.follow(object, e, false)
		at = e.to
	}
	g.requireDeterministic(h)
	fail("%s is not deterministic: once in many runs, %s leads to another state. The likely cause is %s", g.label, h, deep.Random)
}

// walk takes one object along the graph at random. Steps that change nothing make it longer than any real history.
func (g *graph) walk(ctx context.Context, number int) {
	const longest, shortest, longEvery = 1100, 8, 32
	random, object, at := rand.New(rand.NewPCG(uint64(number), 0)), g.reach(nil), (*state)(nil)
	// How often it looks for a step that stays, so that counters can run high in every state.
	lingers, steps := random.IntN(8), shortest<<random.IntN(5)
	if number%longEvery == 0 {
		steps = longest
	}
	for copies := g.reuses(); steps > 0 && len(g.out[at]) > 0 && ctx.Err() == nil; steps-- {
		e := g.out[at][random.IntN(len(g.out[at]))]
		for try := 0; try < lingers && e.to != at; try++ {
			e = g.out[at][random.IntN(len(g.out[at]))]
		}
		if object.snapshot == nil && e.isLoop() && copies {
			object.read(at, true)
			copies = object.snapshot != nil
		}
		g.follow(object, e, steps == 1)
		at = e.to
	}
}

// follow takes an edge and compares the outcome. It reports whether the object is still as its snapshot has it.
func (g *graph) follow(object *instance, e *edge, whole bool) (unchanged bool) {
	object.retake(e)
	if !whole && e.isLoop() && object.unchanged() && slices.Equal(object.effects, e.effects) {
		return true
	}
	object.snapshot = nil
	g.compare(object, e, whole)
	return false
}

func (g *graph) compare(object *instance, e *edge, whole bool) {
	if !whole && object.panicked == "" && e.to.value.Panic == "" && slices.Equal(object.effects, e.effects) && object.isIn(e.to) {
		return // This is the usual case, and keeps no copy of the encoding.
	}
	if got := object.observe(whole); !got.agrees(e) {
		earlier := g.through(e)
		if again := g.replay(earlier).observe(true); !again.agrees(e) {
			earlier = e.history
		}
		g.diagnose(earlier, object.history, e.to, got)
	}
}
