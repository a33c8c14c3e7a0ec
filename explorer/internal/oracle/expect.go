package oracle

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/properties/judge"
)

// Expectation is what the naive methods say of one instance.
type Expectation struct {
	Graph *Graph
	// Whole is the tally of the whole graph. Its Exercised is complete only if no claim is violated.
	Whole job.Coverage
	// Safety is the least violation that one state or one step shows, or nil.
	Safety *job.Finding
	// OnRuns says that some whole run violates a claim.
	OnRuns bool
}

// Violated reports whether any claim is violated.
func (e *Expectation) Violated() bool { return e.Safety != nil || e.OnRuns }

// Expect judges every claim but relations. It returns nil if the graph has more than so many states.
func Expect(ctx context.Context, search job.Search, mostStates uint64) (*Expectation, error) {
	search.MaxStates = mostStates
	s := &searcher{Search: search, claims: search.Plan.Claims, graph: &Graph{System: search.System}, persists: true}
	if err := s.run(ctx); err != nil || s.outcome.Stopped != "" {
		return nil, err
	}
	e := &Expectation{Graph: s.graph, Whole: s.outcome.Coverage, Safety: s.outcome.Finding}
	for i := range s.claims {
		claim := &s.claims[i]
		violated, err := s.graph.Violates(claim)
		if err != nil {
			return nil, err
		}
		e.OnRuns = e.OnRuns || violated
		if claim.Kind != judge.End {
			continue
		}
		if exercised, err := s.graph.exercisesOnLoop(claim); err != nil {
			return nil, err
		} else if exercised {
			e.Whole.Exercised.Add(claim.Name)
		}
	}
	return e, nil
}
