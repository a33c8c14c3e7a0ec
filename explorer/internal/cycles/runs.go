package cycles

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/kernel"
)

var errChanged = &kernel.ModelError{Cause: "the algorithm is impure: a step that it took once did not happen again"}

// start returns the first start that gives a state.
func (b *builder) start(state uint32) (found kernel.Step, err error) {
	w := b.worker(0)
	wanted := b.numbers.decode(state, w.vector)
	var label *tables.Label
	err = w.cursor.Starts(func(step tables.Step) bool {
		if !step.Pruned && slices.Equal(step.To, wanted) {
			label = step.Label
		}
		return label == nil
	})
	if err != nil || label == nil {
		return found, cmp.Or[error](err, errChanged)
	}
	return b.tables.Take(nil, label)
}

// step returns the step that an edge from a state stands for.
func (b *builder) step(state, edge uint32) (kernel.Step, error) {
	w := b.worker(0)
	steps, _, err := w.cursor.Successors(b.numbers.decode(state, w.vector))
	if err != nil {
		return kernel.Step{}, err
	}
	lo, hi := b.graph.edges(state)
	if len(steps) != int(hi-lo) || steps[edge-lo].Pruned {
		return kernel.Step{}, errChanged
	}
	return b.tables.Take(b.tables.State(w.vector), steps[edge-lo].Label)
}

func (b *builder) run(p path) (kernel.Run, error) {
	start, err := b.start(p.start)
	if err != nil {
		return kernel.Run{}, err
	}
	run, state := kernel.Run{Steps: []kernel.Step{start}, Lasso: p.lasso, LoopStart: p.loopStart}, p.start
	for _, edge := range p.edges {
		step, err := b.step(state, edge)
		if err != nil {
			return kernel.Run{}, err
		}
		run.Steps, state = append(run.Steps, step), b.graph.to.at(edge)
	}
	return run, nil
}

// mostJudged bounds the steps, summed over runs, on which a relation is judged in one instance.
const mostJudged = 1 << 18

// lister goes through every run of the graph, up to where it stops or first repeats a state, to judge a relation.
type lister struct {
	*builder
	claim int
	path  path
	run   kernel.Run
	// place says after how many steps the current run visits each of its states.
	place     map[uint32]int
	visited   []uint32
	judged    int
	undecided string
}

// relation judges a claim on whole runs. It returns why the claim stays undecided, if it does.
func (b *builder) relation(ctx context.Context, claim int) (undecided string, err error) {
	l := &lister{builder: b, claim: claim, place: map[uint32]int{}}
	for state, hi := b.graph.level(0); state < hi && l.judged <= mostJudged && err == nil; state++ {
		var start kernel.Step
		if start, err = b.start(state); err == nil {
			l.path, l.run.Steps = path{start: state}, []kernel.Step{start}
			l.judged += int(state)
			err = l.extend(ctx, state)
		}
	}
	if l.judged > mostJudged {
		l.undecided = fmt.Sprintf("it is judged run by run, and the runs of one instance have more than %d steps in all", mostJudged)
	}
	return l.undecided, err
}

func (l *lister) extend(ctx context.Context, state uint32) error {
	if loopStart, repeats := l.place[state]; repeats {
		if slices.ContainsFunc(l.visited[loopStart:], func(s uint32) bool { lo, hi := l.graph.edges(s); return hi-lo > 1 }) {
			l.undecided = "it is judged run by run, and a loop with a choice in it makes endlessly many runs"
		}
		return l.judge(true, loopStart)
	}
	steps, last := l.run.Len(), true
	l.place[state], l.visited = steps, append(l.visited[:steps], state)
	defer delete(l.place, state)
	for edge, hi := l.graph.edges(state); edge < hi && l.judged <= mostJudged && ctx.Err() == nil; edge++ {
		if l.graph.to.at(edge) == nowhere {
			continue
		}
		step, err := l.step(state, edge)
		if err != nil {
			return err
		}
		last, l.judged = false, l.judged+1
		l.run.Steps, l.path.edges = append(l.run.Steps[:steps+1], step), append(l.path.edges[:steps], edge)
		l.visited = l.visited[:steps+1]
		if err = l.extend(ctx, l.graph.to.at(edge)); err != nil {
			return err
		}
	}
	if !last {
		return nil
	}
	return l.judge(false, 0)
}

func (l *lister) judge(lasso bool, loopStart int) error {
	l.judged += l.run.Len()
	run := kernel.Run{Steps: l.run.Steps, Lasso: lasso, LoopStart: loopStart}
	found, err := l.Plan.Claims[l.claim].Judge(l.System, run)
	if found == nil || err != nil {
		return err
	}
	p := path{start: l.path.start, edges: l.path.edges, lasso: lasso, loopStart: loopStart}
	if !found.Endless {
		p = path{start: p.start, edges: p.edges[:found.Step]}
	}
	if len(p.edges) <= l.longestWanted(l.claim) {
		p.edges = slices.Clone(p.edges)
		l.best = &violation{l.claim, p}
	}
	return nil
}
