// Package oracle is what the engines are tested against: the reference semantics, a naive search over it, plain
// fixpoints for liveness, and generators of random algorithms and properties. It shares no code with the engines.
package oracle

import (
	"context"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Edge is one step within the bounds, and the number of the state that it reaches.
type Edge struct {
	Step kernel.Step
	To   int
}

// Graph is a state graph on plain values. States are numbered in breadth-first order.
type Graph struct {
	System *kernel.System
	States kernel.Index
	Starts []Edge
	// Edges and Depth are by state.
	Edges [][]Edge
	Depth []int
	// Steps, which include those beyond a bound, and Ended are by state too.
	Steps [][]kernel.Step
	Ended []bool
	// first holds the step that first reached each state, and in To the state that it left, or -1.
	first []Edge
}

// RunTo returns the least of the shortest runs to a state. State -1, which precedes the starts, has the empty run.
func (g *Graph) RunTo(state int) kernel.Run {
	var steps []kernel.Step
	for ; state >= 0; state = g.first[state].To {
		steps = append(steps, g.first[state].Step)
	}
	slices.Reverse(steps)
	return kernel.Run{Steps: steps}
}

type searcher struct {
	job.Search
	claims  []judge.Claim
	graph   *Graph
	outcome job.Outcome
	// persists goes on after a violation.
	persists bool
}

// Search is a breadth-first search that judges what one state or one step can show: state, step, end and "sometimes"
// claims. It finishes the level of the first violation. It leaves the claims on whole runs undecided: see
// [Graph.Violates].
func Search(ctx context.Context, search job.Search) (job.Outcome, error) {
	s := &searcher{Search: search, claims: search.Plan.Claims, graph: &Graph{System: search.System}}
	for _, claim := range s.claims {
		if claim.Kind == judge.Liveness || claim.Kind == judge.Cost || claim.Kind == judge.Relation {
			s.outcome.Leave(claim.Name, "the naive search does not judge whole runs")
		}
	}
	err := s.run(ctx)
	return s.outcome, err
}

func (s *searcher) run(ctx context.Context) error {
	defer func() { s.outcome.States = uint64(s.graph.States.Len()) }()
	for depth, lo, hi := 0, -1, 0; lo < hi; depth, lo, hi = depth+1, hi, s.graph.States.Len() {
		for state := lo; state < hi; state++ {
			if s.outcome.Stopped = s.limit(ctx); s.outcome.Stopped != "" {
				s.outcome.Depth, s.outcome.Finding = depth-1, nil
				return nil
			}
			if err := s.expand(state, depth); err != nil {
				return &job.UserError{Err: err, System: s.System, Run: s.graph.RunTo(state)}
			}
		}
		if s.outcome.Finding != nil && !s.persists {
			return nil
		}
	}
	s.outcome.Instances = 1
	return nil
}

func (s *searcher) limit(ctx context.Context) string {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx).Error()
	case s.MaxStates > 0 && uint64(s.graph.States.Len()) > s.MaxStates:
		return fmt.Sprintf("the limit of %d states was reached", s.MaxStates)
	}
	return ""
}

// expand follows every step from a state, or every start from state -1, to states at the given depth.
func (s *searcher) expand(from, depth int) error {
	var source *kernel.State
	if from >= 0 {
		source = s.graph.States.At(from)
	}
	steps, ended, err := Successors(s.System, source)
	if err != nil {
		return err
	}
	if from >= 0 {
		s.graph.Steps, s.graph.Ended, s.outcome.Ends = append(s.graph.Steps, steps), append(s.graph.Ended, ended), s.outcome.Ends || ended
	}
	for _, step := range steps {
		bound, err := s.System.Beyond(step.State)
		if err != nil {
			return err
		}
		if bound != "" {
			s.outcome.Pruned.Add(bound)
			continue
		}
		if err := kernel.Guard(func() { s.outcome.Cover(s.Plan, step.Action, step.Sent) }); err != nil {
			return err
		}
		s.outcome.Hear(s.Plan, step.Sent, step.Emitted)
		if err := s.judge(from, depth, step, s.graph.add(from, step, depth)); err != nil {
			return err
		}
		if from >= 0 {
			s.outcome.Transitions++
		}
	}
	return nil
}

func (g *Graph) add(from int, step kernel.Step, depth int) (added bool) {
	to, added := g.States.Add(step.State)
	if added {
		g.Edges, g.Depth, g.first = append(g.Edges, nil), append(g.Depth, depth), append(g.first, Edge{step, from})
	}
	step.State = g.States.At(to)
	if from < 0 {
		g.Starts = append(g.Starts, Edge{step, to})
	} else {
		g.Edges[from] = append(g.Edges[from], Edge{step, to})
	}
	return added
}

func (s *searcher) judge(from, depth int, step kernel.Step, added bool) error {
	for i := range s.claims {
		claim, window := &s.claims[i], kernel.Run{Steps: []kernel.Step{step}}
		if claim.Kind == judge.Step && from >= 0 {
			window.Steps = []kernel.Step{{State: s.graph.States.At(from)}, step}
		} else if !added {
			continue
		}
		exercised, err := claim.Exercised(s.System, window)
		if err != nil {
			return err
		}
		if exercised {
			s.outcome.Exercised.Add(claim.Name)
		}
		if claim.Kind != judge.State && claim.Kind != judge.End && claim.Kind != judge.Step {
			continue
		}
		found, err := claim.Judge(s.System, window)
		if err != nil {
			return err
		}
		if least := s.outcome.Finding; found != nil && (least == nil || i < least.Claim && depth == least.Run.Len()) {
			s.outcome.Finding = &job.Finding{Claim: i, Run: kernel.Run{Steps: append(s.graph.RunTo(from).Steps, step)}}
		}
	}
	return nil
}
