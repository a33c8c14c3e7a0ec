package reduce

import (
	"context"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// least returns the outcome with the shortest counterexample that is cheap to find. It is the same for any MaxSteps
// that admits it. It leaves in m the mode that it settled on.
func (r *runner) least(ctx context.Context, m *mode) (job.Outcome, error) {
	if m.PartialOrder && r.MaxSteps >= 0 {
		if outcome, err := r.exactly(ctx, *m, r.MaxSteps); err != nil || outcome.Stopped == "" {
			return outcome, err
		}
	}
	outcome, err := r.staged(ctx, m)
	if err != nil || outcome.Finding == nil || !m.PartialOrder {
		return outcome, err
	}
	exact, err := r.exactly(ctx, *m, outcome.Finding.Run.Len())
	if err == nil && exact.Finding != nil {
		outcome.Finding = exact.Finding
	} else if err == nil {
		outcome.Finding.Run = trim(ctx, r.System, &r.Plan.Claims[outcome.Finding.Claim], outcome.Finding.Run)
		r.notes.Add("under partial order, the counterexample may not be the shortest")
	}
	return outcome, err
}

// exactly searches the first levels without partial order, unless they hold too many states.
func (r *runner) exactly(ctx context.Context, m mode, steps int) (job.Outcome, error) {
	return r.aside(ctx, m, steps, r.ExactStates)
}

// aside is a search without partial order that leaves liveness and the snapshots alone.
func (r *runner) aside(ctx context.Context, m mode, steps int, states uint64) (job.Outcome, error) {
	request := r.Search
	request.MaxSteps, request.MaxStates, request.Snapshots = steps, states, nil
	return r.attempt(ctx, request, mode{Symmetry: m.Symmetry}, false)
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
