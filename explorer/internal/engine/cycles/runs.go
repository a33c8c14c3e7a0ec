package cycles

import (
	"fmt"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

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

// run rebuilds the best violation.
func (a *analysis) run() (kernel.Run, error) {
	indices := append([]uint32{a.best.start}, a.best.steps...)
	run, err := a.engine.Retake(len(indices), func(taken, index int, _ tables.Step) bool { return index == int(indices[taken]) })
	run.Lasso, run.LoopStart = a.best.lasso, a.best.loopStart
	return run, err
}

// mostJudged bounds the steps, summed over runs, on which a relation is judged in one instance.
const mostJudged = 1 << 18

// runLister goes through every run of the graph, up to where it stops or first repeats a state, to judge a relation.
type runLister struct {
	*analysis
	witness *shortestWitness
	claim   *judge.Claim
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
	l := &runLister{analysis: a, witness: w, claim: claim, place: map[uint32]int{}}
	starts := l.steps(nil)
	for state, hi := w.level(0); state < hi && l.judged <= mostJudged && err == nil; state++ {
		if l.path, l.run.Steps, l.judged = (path{start: state}), nil, l.judged+int(state); int(w.starts.at(state)) < len(starts) {
			err = l.extend(nil, starts[w.starts.at(state)], state)
		} else {
			l.judged += mostJudged + 1
		}
	}
	if l.judged > mostJudged {
		l.undecided = fmt.Sprintf("it is judged run by run, and the runs of one instance have more than %d steps in all", mostJudged)
	}
	return l.undecided, err
}

// steps copies as many steps as could be judged. An error is for the search to report, unless a run shows a lesser violation.
func (l *runLister) steps(from tables.Vector) (steps []tables.Step) {
	_ = l.engine.EachStep(from, func(step tables.Step) bool {
		step.To = slices.Clone(step.To)
		steps = append(steps, step)
		return len(steps) <= mostJudged
	})
	return steps
}

// extend adds a step into a state to the run, and goes through all that can follow.
func (l *runLister) extend(from *kernel.State, step tables.Step, state uint32) error {
	g := l.witness.graph
	taken, err := l.tables.Take(from, step.Label)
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
	steps := l.steps(step.To)
	for i := 0; i < min(len(steps), int(hi-lo)) && l.judged <= mostJudged && !l.engine.Interrupted(); i++ {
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
