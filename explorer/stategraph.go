package explorer

import (
	"context"
	"fmt"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Beyond these, a drawing is neither laid out in reasonable time nor of use to a reader.
const (
	maxGraphStates = 2_000
	maxGraphSteps  = 20_000
)

// StateGraph collects the whole state space of one instance, with no reduction, for a drawing. It goes on past
// violations, and marks those of the plan's claims that one state or one step shows. It refuses a space of more than
// 2,000 states or 20,000 transitions.
func StateGraph(ctx context.Context, plan *spec.Plan, instance model.Instance) (*counterexamples.Graph, error) {
	return Within(ctx, 0, func(ctx context.Context) (*counterexamples.Graph, error) { return stateGraph(ctx, plan, instance) })
}

func stateGraph(ctx context.Context, plan *spec.Plan, instance model.Instance) (*counterexamples.Graph, error) {
	sys, err := plan.System(instance)
	if err != nil {
		return nil, err
	}
	walk := &graphWalk{claims: plan.Claims, sys: sys}
	for from := -1; from < walk.seen.Len(); from++ {
		if err = ctx.Err(); err != nil {
			return nil, err
		}
		if err = walk.expand(from); err != nil {
			return nil, err
		}
	}
	if len(walk.arrivals) == 0 {
		return nil, fmt.Errorf("%s has no start state within its bounds", plan.Name)
	}
	// With no claim to judge, Record only encodes, and so takes steps that do not follow each other.
	unjudged := *plan
	unjudged.Claims = nil
	encoded, err := counterexamples.Record(&unjudged, sys, kernel.Run{Steps: append(walk.arrivals, walk.transitions...)})
	if err != nil {
		return nil, err
	}
	graph := &walk.graph
	for i := range graph.States {
		graph.States[i].State = encoded.Steps[i].State
	}
	for i, step := range encoded.Steps[len(graph.States):] {
		graph.Edges[i].Action, graph.Edges[i].Coins = step.Action, step.Coins
	}
	graph.Header, graph.Header.Steps = *encoded, nil
	return graph, nil
}

// graphWalk is a breadth-first search over the reference semantics.
type graphWalk struct {
	claims []judge.Claim
	sys    *kernel.System
	seen   kernel.Index
	graph  counterexamples.Graph
	// arrivals has the first step into each state, and transitions the step of each edge.
	arrivals, transitions []kernel.Step
	tried                 int
}

// expand takes every step from a state, or every start if from is -1.
func (w *graphWalk) expand(from int) error {
	var state *kernel.State
	if from >= 0 {
		state = w.seen.At(from)
	}
	for step, err := range w.sys.FirstSuccessors(state, maxGraphSteps+1) {
		if err == nil {
			err = w.take(from, step)
		}
		if err != nil {
			return err
		}
		if w.tried++; w.seen.Len() > maxGraphStates || w.tried > maxGraphSteps {
			return fmt.Errorf("the state space is too large to draw, with more than %d states or %d transitions: "+
				"try fewer nodes or faults", maxGraphStates, maxGraphSteps)
		}
	}
	return nil
}

func (w *graphWalk) take(from int, step kernel.Step) error {
	if bound, err := w.sys.Beyond(step.State); err != nil || bound != "" {
		if from >= 0 {
			w.graph.States[from].Cut = true
		}
		return err
	}
	to, added := w.seen.Add(step.State)
	if added {
		ended, err := w.sys.Ended(step.State)
		if err != nil {
			return err
		}
		violates, err := w.violated(step)
		if err != nil {
			return err
		}
		w.arrivals = append(w.arrivals, step)
		w.graph.States = append(w.graph.States, counterexamples.GraphState{Start: from < 0, End: ended, Violates: violates})
	}
	if from < 0 {
		return nil
	}
	violates, err := w.violated(w.arrivals[from], step)
	w.transitions = append(w.transitions, step)
	w.graph.Edges = append(w.graph.Edges, counterexamples.GraphEdge{From: from, To: to, Violates: violates})
	return err
}

// violated judges the claims about a state if given one step, and the claims about a change if given two.
func (w *graphWalk) violated(steps ...kernel.Step) (names []string, err error) {
	for i := range w.claims {
		claim := &w.claims[i]
		ofState := claim.Kind == judge.State || claim.Kind == judge.End
		if len(steps) == 1 && !ofState || len(steps) == 2 && claim.Kind != judge.Step {
			continue
		}
		found, err := claim.Judge(w.sys, kernel.Run{Steps: steps})
		if err != nil {
			return nil, err
		}
		if found != nil {
			names = append(names, claim.Name)
		}
	}
	return names, nil
}
