package simulate

import (
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Audit repeats a run's steps and its judgement, as often as the budget of work allows and at least once, to catch an
// impure function.
func (w *Walker) Audit(run kernel.Run, budget int) error {
	if len(run.Steps) == 0 {
		return nil
	}
	const most = 64
	repeats := min(max(budget/max(len(run.Steps)*w.weight, w.widest), 1), most)
	var before *kernel.State
	for i, step := range run.Steps {
		for range repeats {
			again, err := w.System.Apply(before, step.Action, kernel.Scripted(step.Coins))
			if err != nil || !again.State.Equal(step.State) || !slices.Equal(again.Sent, step.Sent) {
				return w.Fault(impure("the algorithm"), kernel.Run{Steps: run.Steps[:i]})
			}
		}
		before = step.State
	}
	for i := range w.plan.Claims {
		if err := w.auditClaim(&w.plan.Claims[i], run, repeats); err != nil {
			return w.Fault(err, run)
		}
	}
	return nil
}

func (w *Walker) auditClaim(claim *judge.Claim, run kernel.Run, repeats int) error {
	first, err := claim.Judge(w.System, run)
	for ; repeats > 0 && err == nil; repeats-- {
		var again *judge.Violation
		again, err = claim.Judge(w.System, run)
		if err == nil && ((first == nil) != (again == nil) || first != nil && first.Step != again.Step) {
			return impure("property " + claim.Name)
		}
	}
	return err
}

func impure(what string) error {
	return &kernel.ModelError{Cause: fmt.Sprintf("%s is impure: the same run, taken again, came out differently; "+
		"look for a clock, rand, a global variable or a range over a Go map", what)}
}
