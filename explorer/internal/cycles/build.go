package cycles

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/search"
	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// builder grows the graph level by level. Workers expand states side by side, and one goroutine then numbers the
// targets in order, so the graph is the same for any number of workers.
type builder struct {
	job.Search
	tables   *tables.Tables
	graph    *graph
	numbers  numbering
	labeller labeller
	watched  []watched
	workers  []*worker

	outcome job.Outcome
	// best is the least violation so far, and fault the first error in the user's code.
	best  *violation
	fault *job.Fault
	// share is how many states a worker expands at a time. It adapts to how much they fan out.
	share  uint32
	peeked uint64
}

// watched is a condition whose truth the graph records in every state.
type watched struct {
	claim     string
	condition *tables.Condition
	truth     *stateSet
	// atEnds says that only its truth in ends matters.
	atEnds bool
}

// violation is a run that breaks a claim.
type violation struct {
	claim int
	path
}

func newBuilder(request job.Search, t *tables.Tables) *builder {
	b := &builder{
		Search: request, tables: t, graph: &graph{truth: map[*judge.Condition]*stateSet{}}, share: 16,
		labeller: labeller{tables: t, kinds: map[label]uint16{}, tasks: map[any]int32{}},
	}
	b.graph.first.push(0)
	b.graph.levels = []uint32{0}
	for i := range request.Plan.Claims {
		claim := &request.Plan.Claims[i]
		for _, c := range []*judge.Condition{claim.Condition, claim.Premise} {
			if c == nil || !onWholeRuns(claim, request.System) {
				continue
			}
			if b.graph.truth[c] == nil {
				b.graph.truth[c] = new(stateSet)
			}
			b.watched = append(b.watched, watched{claim.Name, t.Condition(c), b.graph.truth[c], claim.Temporal == judge.Terminates})
		}
	}
	return b
}

func (b *builder) worker(i int) *worker {
	for len(b.workers) <= i {
		b.workers = append(b.workers, &worker{
			builder: b, cursor: b.tables.Cursor(), vector: make(tables.Vector, b.tables.Width()),
			kinds: map[*tables.Label]uint16{},
		})
	}
	return b.workers[i]
}

// addStarts fills level 0.
func (b *builder) addStarts(ctx context.Context) error {
	const batch = 256
	w := b.worker(0)
	flush := func() bool {
		defer w.reset()
		if !b.makeRoom(ctx, w) {
			return false
		}
		for i := range w.arcs {
			b.number(w, i, nowhere)
		}
		return true
	}
	if err := w.cursor.Starts(func(step tables.Step) bool {
		w.addArc(arc{pruned: step.Pruned}, step.To)
		return len(w.arcs) < batch || flush()
	}); err != nil {
		return &job.Fault{Err: err, System: b.System}
	}
	flush()
	return nil
}

// expandLevel judges the states of the last level, and adds the next.
func (b *builder) expandLevel(ctx context.Context) {
	g := b.graph
	next, end := g.level(len(g.levels) - 1)
	g.levels = append(g.levels, end)
	for next < end && b.outcome.Stopped == "" {
		lo, count := next, min(max(1, b.Workers), int((end-next+b.share-1)/b.share))
		b.worker(count - 1)
		kernel.Parallel(count, func(i int) {
			from := lo + uint32(i)*b.share
			b.workers[i].expand(ctx, from, min(end, from+b.share))
		})
		next = min(end, lo+uint32(count)*b.share)
		b.adapt(b.workers[0])
		for _, w := range b.workers[:count] {
			if b.makeRoom(ctx, w) {
				lo = b.absorb(w, lo)
			}
		}
	}
}

func (b *builder) adapt(w *worker) {
	const mostStates, mostBytes = 2048, 1 << 18
	switch {
	case len(w.encoded) > mostBytes:
		b.share = max(1, b.share/2)
	case len(w.encoded) < mostBytes/4 && len(w.expansions) == int(b.share):
		b.share = min(mostStates, 2*b.share)
	}
}

// absorb adds to the graph what a worker found of the states from the given one on, and returns the state after them.
func (b *builder) absorb(w *worker, state uint32) uint32 {
	g, arc, verdicts := b.graph, 0, w.verdicts
	for i := range w.expansions {
		e, first := &w.expansions[i], g.to.size
		for last := arc + e.arcs; arc < last; arc++ {
			g.to.push(b.number(w, arc, state))
			g.kind.push(w.arcs[arc].kind)
		}
		g.first.push(g.to.size)
		if e.ended {
			g.ended.add(state)
		}
		for j, watched := range b.watched {
			if verdicts[j] {
				watched.truth.add(state)
			}
		}
		verdicts = verdicts[len(b.watched):]
		b.report(e, state, first)
		state++
		if b.overLimit() {
			break
		}
	}
	return state
}

func (b *builder) overLimit() bool {
	if b.MaxStates > 0 && uint64(b.graph.states()) > b.MaxStates {
		b.outcome.Stopped = search.StateLimit(b.MaxStates)
	}
	return b.outcome.Stopped != ""
}

// number returns the number of an arc's target.
func (b *builder) number(w *worker, arc int, source uint32) uint32 {
	const ahead = 32
	if arc%ahead == 0 {
		for _, a := range w.arcs[arc:min(arc+ahead, len(w.arcs))] {
			b.peeked += b.numbers.peek(a.hash)
		}
	}
	a, from := w.arcs[arc], 0
	if a.pruned {
		return nowhere
	}
	if source != nowhere {
		b.outcome.Transitions++
	}
	if a.stays {
		return source
	}
	if arc > 0 {
		from = w.arcs[arc-1].end
	}
	state, added := b.numbers.add(w.encoded[from:a.end], a.hash)
	if added {
		b.graph.parent.push(source)
	}
	return state
}

func (b *builder) report(e *expansion, state, firstEdge uint32) {
	depth := len(b.graph.levels) - 2
	if e.breaks != tables.None && depth <= b.longestWanted(e.breaks) {
		b.best = &violation{e.breaks, b.graph.shortestPath(state)}
	}
	if e.stepBreaks != tables.None && depth < b.longestWanted(e.stepBreaks) {
		b.best = &violation{e.stepBreaks, b.graph.shortestPath(state)}
		b.best.edges = append(b.best.edges, firstEdge+uint32(e.step))
	}
	if e.err != nil && b.fault == nil {
		// If even the way there fails, the fault is reported without it.
		run, _ := b.run(b.graph.shortestPath(state))
		b.fault = &job.Fault{Err: e.err, System: b.System, Run: run}
	}
}

// longestWanted returns the most steps that a violation of a claim may take to be the least so far.
func (b *builder) longestWanted(claim int) int {
	switch {
	case b.best != nil && claim < b.best.claim:
		return len(b.best.edges)
	case b.best != nil:
		return len(b.best.edges) - 1
	case b.MaxSteps >= 0:
		return b.MaxSteps
	}
	return unlimited
}

// What a state and an edge take, besides the vector and the index. The analysis of a deep graph may take more.
const (
	stateBytes    = 12
	analysisBytes = 20
	edgeBytes     = 6
)

func (b *builder) bytes(moreStates, moreEdges int) uint64 {
	states, edges := uint64(b.graph.states())+uint64(moreStates), uint64(b.graph.to.size)+uint64(moreEdges)
	return b.tables.Bytes() + b.numbers.bytes + (stateBytes+analysisBytes)*states + edgeBytes*edges +
		8*uint64(len(b.numbers.index.Words))
}

// makeRoom prepares for a worker's arcs, or says why the search stops.
func (b *builder) makeRoom(ctx context.Context, w *worker) bool {
	b.countStates()
	cells := b.numbers.cellsFor(len(w.arcs))
	needed := b.bytes(len(w.arcs), len(w.arcs)) + uint64(len(w.encoded)+8*(cells-len(b.numbers.index.Words)))
	switch {
	case b.overLimit():
	case ctx.Err() != nil:
		b.outcome.Stopped = context.Cause(ctx).Error()
	case uint64(b.graph.states())+uint64(len(w.arcs)) >= firstHome || uint64(b.graph.to.size)+uint64(len(w.arcs)) >= nowhere:
		b.outcome.Stopped = "a search for cycles holds at most 2^31 states and 2^32 steps"
	case b.Memory > 0 && needed > b.Memory || b.Overfull.Load():
		b.outcome.Stopped = search.MemoryLimit(b.Memory, b.tables)
		b.outcome.OutOfMemory = true
	default:
		if err := b.numbers.resize(cells); err != nil {
			b.outcome.Stopped, b.outcome.OutOfMemory = err.Error(), true
		}
	}
	return b.outcome.Stopped == ""
}

func (b *builder) countStates() {
	states := uint64(b.graph.states())
	b.States.Add(states - b.outcome.States)
	b.outcome.States = states
}
