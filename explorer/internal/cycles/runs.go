package cycles

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/tables"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

var errChanged = &kernel.ModelError{Cause: "the algorithm is impure: a step that it took once did not happen again"}

// route is a path that outlives its graph: the index of a start among those within the bounds, and of each step among
// those from its state.
type route struct {
	start     uint32
	steps     []uint32
	lasso     bool
	loopStart int
}

func (g *graph) route(p path) route {
	r, state := route{g.starts.at(p.start), nil, p.lasso, p.loopStart}, p.start
	for _, edge := range p.edges {
		r.steps, state = append(r.steps, edge-g.first.at(state)), g.to.at(edge)
	}
	return r
}

// start returns a start by its index.
func (a *analysis) start(cursor *tables.Cursor, index uint32) (found tables.Step, err error) {
	err = cursor.Starts(func(step tables.Step) bool {
		if !step.Pruned {
			if index == 0 {
				found, found.To = step, slices.Clone(step.To)
			}
			index--
		}
		return found.To == nil && !a.engine.Interrupted()
	})
	if found.To == nil {
		err = cmp.Or[error](err, errChanged)
	}
	return found, err
}

// take takes a step through the kernel.
func (a *analysis) take(from *kernel.State, steps []tables.Step, index uint32) (kernel.Step, error) {
	if int(index) >= len(steps) || steps[index].Pruned || a.engine.Interrupted() {
		return kernel.Step{}, errChanged
	}
	return a.tables.Take(from, steps[index].Label)
}

func (a *analysis) run(r route) (kernel.Run, error) {
	cursor := a.tables.Cursor()
	defer cursor.Commit()
	run := kernel.Run{Lasso: r.lasso, LoopStart: r.loopStart}
	start, err := a.start(cursor, r.start)
	steps, index := []tables.Step{start}, uint32(0)
	for taken := (kernel.Step{}); err == nil; {
		if taken, err = a.take(taken.State, steps, index); err != nil {
			break
		}
		if run.Steps = append(run.Steps, taken); run.Len() == len(r.steps) {
			break
		}
		steps, _, err = cursor.Successors(slices.Clone(steps[index].To))
		index = r.steps[run.Len()]
	}
	return run, err
}

// mostJudged bounds the steps, summed over runs, on which a relation is judged in one instance.
const mostJudged = 1 << 18

// runLister goes through every run of the graph, up to where it stops or first repeats a state, to judge a relation.
type runLister struct {
	*analysis
	witness *shortestWitness
	claim   *judge.Claim
	cursor  *tables.Cursor
	path    path
	run     kernel.Run
	// place says after how many steps the current run visits each of its states.
	place     map[uint32]int
	visited   []uint32
	judged    int
	undecided string
}

// relation judges a claim on whole runs. It returns why the claim stays undecided, if it does.
func (a *analysis) relation(w *shortestWitness, claim *judge.Claim) (undecided string, err error) {
	l := &runLister{analysis: a, witness: w, claim: claim, cursor: a.tables.Cursor(), place: map[uint32]int{}}
	defer l.cursor.Commit()
	for state, hi := w.level(0); state < hi && l.judged <= mostJudged && err == nil; state++ {
		var start tables.Step
		if start, err = a.start(l.cursor, w.starts.at(state)); err == nil {
			l.path, l.run.Steps, l.judged = path{start: state}, nil, l.judged+int(state)
			err = l.extend(nil, start, state)
		}
	}
	if l.judged > mostJudged {
		l.undecided = fmt.Sprintf("it is judged run by run, and the runs of one instance have more than %d steps in all", mostJudged)
	}
	return l.undecided, err
}

// extend adds a step into a state to the run, and goes through all that can follow.
func (l *runLister) extend(from *kernel.State, step tables.Step, state uint32) error {
	g := l.witness.graph
	taken, err := l.take(from, []tables.Step{step}, 0)
	if l.run.Steps = append(l.run.Steps, taken); err != nil {
		return err
	}
	if loopStart, repeats := l.place[state]; repeats {
		if slices.ContainsFunc(l.visited[loopStart:], func(s uint32) bool { lo, hi := g.edges(s); return hi-lo > 1 }) {
			l.undecided = "it is judged run by run, and a loop with a choice in it makes endlessly many runs"
		}
		return l.judge(true, loopStart)
	}
	length, last := l.run.Len(), true
	l.place[state], l.visited = length, append(l.visited[:length], state)
	defer delete(l.place, state)
	lo, hi := g.edges(state)
	steps, _, err := l.cursor.Successors(step.To)
	if err != nil || len(steps) < int(hi-lo) {
		hi = lo // The search reports the error, unless this run shows a lesser violation.
	}
	steps = slices.Clone(steps[:min(hi-lo, mostJudged+1)])
	for i := range steps {
		steps[i].To = slices.Clone(steps[i].To)
	}
	for i := 0; i < len(steps) && l.judged <= mostJudged; i++ {
		if edge := lo + uint32(i); g.to.at(edge) != nowhere {
			last, l.judged = false, l.judged+1
			l.run.Steps, l.path.edges, l.visited = l.run.Steps[:length+1], append(l.path.edges[:length], edge), l.visited[:length+1]
			if err = l.extend(taken.State, steps[i], g.to.at(edge)); err != nil {
				return err
			}
		}
	}
	if !last {
		return nil
	}
	return l.judge(false, 0)
}

func (l *runLister) judge(lasso bool, loopStart int) error {
	l.judged += l.run.Len()
	found, err := l.claim.Judge(l.System, kernel.Run{Steps: l.run.Steps, Lasso: lasso, LoopStart: loopStart})
	switch {
	case found == nil || err != nil:
	case found.Endless:
		l.witness.offer(&path{l.path.start, slices.Clone(l.path.edges), lasso, loopStart})
	default:
		l.witness.offer(&path{start: l.path.start, edges: slices.Clone(l.path.edges[:found.Step])})
	}
	return err
}
