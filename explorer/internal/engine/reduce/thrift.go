package reduce

import (
	"context"

	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
)

// A thrifty search gives up a reduction that costs more than it saves. It counts work and never reads a clock, so that its
// choices are the same on every machine. The unit is one transition between packed states, about 40 ns.
const (
	// unpackedWork is a transition under symmetry or partial order.
	unpackedWork = 8
	// callWork is a memoised call of the user's code, auditWork an audited one, and renameWork the renaming of a value.
	callWork, auditWork, renameWork = 100, 100, 600
	// trialsPerStep bounds the messages that may be tried in vain, for each transition.
	trialsPerStep = 16
)

// weigh returns the reduction to give up after a level, or nil.
func (a *attempt) weigh(ctx context.Context, work bfs.Work) error {
	steps := work.Wasted + work.Transitions
	switch {
	case a.Symmetry && a.symmetryLoses(steps, work.Wasted > 0 || a.staleness.dropped):
		return errDearSymmetry
	case !a.Stale:
	case a.staleness.ignored > a.FreeWork+trialsPerStep*steps*a.order():
		return errDearStale
	case work.Passes > 1 && work.Wasted > 3*work.Transitions && work.Deepest &&
		steps > max(a.FreeWork, *work.Memo) && work.States < 2*a.FreeWork:
		// Guesses keep being refuted. The first levels show little of what dropping will save, but they must show some.
		*work.Memo = 8 * steps
		if !a.outgrows(ctx, mode{Symmetry: a.Symmetry}, work.Depth+1, work.States+work.States/8) {
			return errDearStale
		}
	}
	return nil
}

func (a *attempt) order() uint64 {
	if !a.Symmetry {
		return 1
	}
	return a.audit.order()
}

// symmetryLoses compares the work so far with that of covering the same states without symmetry, which makes the calls
// that the audit does.
func (a *attempt) symmetryLoses(steps uint64, drops bool) bool {
	calls := uint64(len(a.audit.passed))
	own, other := unpackedWork*steps+auditWork*calls+renameWork*uint64(len(a.audit.renamed)), a.order()*steps+callWork*calls
	// With another reduction at work the search is ahead anyway, and symmetry is worth some time for the memory that it saves.
	if a.PartialOrder || drops {
		other *= 2
	}
	return own > a.FreeWork+other+other/4
}

// outgrows reports whether a search in some mode has more than so many states within some steps.
func (r *runner) outgrows(ctx context.Context, m mode, steps int, states uint64) bool {
	outcome, err := r.aside(ctx, &m, steps, states)
	return err != nil || outcome.Stopped != ""
}
