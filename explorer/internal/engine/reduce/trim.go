package reduce

import (
	"context"
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// least returns the outcome with the shortest counterexample that is cheap to find. It is the same for any MaxSteps
// that admits it. It leaves in m the mode to report.
func (r *runner) least(ctx context.Context, m *mode) (job.Outcome, error) {
	exact := r.first
	if r.first.inexact() && r.MaxSteps >= 0 {
		if outcome, err := r.exactly(ctx, &exact, r.MaxSteps); err != nil || outcome.Stopped == "" {
			*m = exact
			return outcome, err
		}
	}
	outcome, err := r.staged(ctx, m)
	if err != nil || outcome.Finding == nil || !r.first.inexact() {
		return outcome, err
	}
	found := outcome.Finding
	if !m.PartialOrder && (!m.Stale || !r.dropped) && m.Symmetry == r.first.Symmetry { // It was that very search.
		if outcome.States <= r.ExactStates {
			*m = r.first
		}
		return outcome, nil
	}
	if r.Alone && !m.PartialOrder && found.Run.Len() <= outcome.Depth { // No run is shorter than its reduced one.
		return outcome, nil
	}
	var shortest job.Outcome
	if m.PartialOrder || outcome.States <= r.ExactStates || exact.Symmetry != m.Symmetry { // Otherwise it would have more yet.
		shortest, err = r.exactly(ctx, &exact, found.Run.Len())
	}
	switch {
	case err != nil:
	case shortest.Finding != nil:
		outcome.Finding, *m = shortest.Finding, exact
	case m.PartialOrder || m.Stale && found.Run.Len() > outcome.Depth:
		found.Run = trim(ctx, r.System, &r.Plan.Claims[found.Claim], found.Run)
		r.notes.Add("under the reductions, the counterexample may not be the shortest")
	}
	return outcome, err
}

// exactly searches the first levels with symmetry alone, unless they hold too many states.
func (r *runner) exactly(ctx context.Context, m *mode, steps int) (job.Outcome, error) {
	bare := mode{Symmetry: m.Symmetry, Dear: m.Dear}
	outcome, err := r.aside(ctx, &bare, steps, r.ExactStates)
	m.Symmetry, m.Dear = bare.Symmetry, bare.Dear
	return outcome, err
}

// aside is a search that leaves liveness and the snapshots alone.
func (r *runner) aside(ctx context.Context, m *mode, steps int, states uint64) (job.Outcome, error) {
	request := r.Search
	request.MaxSteps, request.MaxStates, request.Snapshots = steps, states, nil
	defer func(dropped bool) { r.dropped = dropped }(r.dropped)
	for {
		if outcome, err := r.search(ctx, request, m, false); !errors.Is(err, errAgain) {
			return outcome, err
		}
	}
}

// trimWork bounds the steps, times the size of a state, that trimming one run may take.
const trimWork = 1 << 23

// trim drops the steps that a counterexample can do without, from the last to the first. Partial order takes the
// steps of nodes that have nothing to do with a violation before it comes to that.
func trim(ctx context.Context, sys *kernel.System, claim *judge.Claim, found kernel.Run) kernel.Run {
	steps, _ := retake(sys, nil, found.Steps)
	if len(steps) < len(found.Steps) {
		return found
	}
	network := sys.Instance().Network
	work := trimWork / (network.Size() + len(network.Links()))
	for drop := len(steps) - 2; drop > 0 && work > 0 && ctx.Err() == nil; drop-- {
		rest, whole := retake(sys, steps[drop-1].State, steps[drop+1:])
		if work -= len(rest) + 1; !whole {
			continue
		}
		shorter := slices.Concat(steps[:drop], rest)
		if violation, err := claim.Judge(sys, kernel.Run{Steps: shorter[len(shorter)-2:]}); err == nil && violation != nil {
			steps = shorter
		}
	}
	return kernel.Run{Steps: steps}
}

// retake makes the same choices from another state, as far as they can be made within the bounds.
func retake(sys *kernel.System, state *kernel.State, choices []kernel.Step) (steps []kernel.Step, whole bool) {
	for _, choice := range choices {
		step, err := sys.Apply(state, choice.Action, kernel.Scripted(choice.Coins))
		if err != nil {
			return steps, false
		}
		if bound, err := sys.Beyond(step.State); err != nil || bound != "" {
			return steps, false
		}
		state, steps = step.State, append(steps, step)
	}
	return steps, true
}
