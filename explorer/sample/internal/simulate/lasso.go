package simulate

import (
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// mostLoops is how many of a run's loops are judged for one claim.
const mostLoops = 8

// judge looks for a violation in the run as it stands, and then in the lassos that its repeated states offer.
func (w *Walker) judge(walk *Walk) error {
	if err := w.judgeRun(walk, walk.Run); err != nil || walk.Violated || walk.Run.Lasso {
		return err
	}
	if walk.states.Len() == len(walk.numbers) {
		return nil
	}
	loops, err := w.suspectLoops(walk)
	for _, l := range loops {
		if err != nil || walk.Violated {
			break
		}
		err = w.judgeRun(walk, kernel.Run{Steps: walk.Run.Steps[:l.last+1], Lasso: true, LoopStart: l.first})
	}
	return err
}

func (w *Walker) judgeRun(walk *Walk, run kernel.Run) error {
	claim, found, shown, err := judge.First(w.plan.Claims, w.System, run)
	if found != nil {
		walk.Run, walk.Violated, walk.Claim = shown, true, claim
	}
	return err
}

// loop is two steps with the same state.
type loop struct{ first, last int }

// suspectLoops returns the run's widest loop, which is the likeliest to be fair, and the widest within each stretch
// in which the goal of a liveness claim stays false.
func (w *Walker) suspectLoops(walk *Walk) ([]loop, error) {
	loops := []loop{widest(walk.numbers, 0)}
	for _, claim := range w.plan.Claims {
		if claim.Kind != judge.Liveness || claim.Temporal == judge.Terminates || claim.Temporal == judge.EventuallyAlways {
			continue
		}
		var own []loop
		from := 0
		for step := 0; step <= len(walk.numbers); step++ {
			if step < len(walk.numbers) {
				if holds, err := claim.Condition.Holds(w.System, walk.Run.Steps[step].State); err != nil {
					return nil, err
				} else if !holds {
					continue
				}
			}
			if l := widest(walk.numbers[:step], from); l.last > l.first && !slices.Contains(loops, l) {
				own = append(own, l)
			}
			from = step + 1
		}
		slices.SortStableFunc(own, func(a, b loop) int { return (b.last - b.first) - (a.last - a.first) })
		loops = append(loops, own[:min(len(own), mostLoops)]...)
	}
	return loops, nil
}

// widest returns the two equal numbers, at or after from, that lie furthest apart.
func widest(numbers []int, from int) (best loop) {
	firstSeen := map[int]int{}
	for step := from; step < len(numbers); step++ {
		if first, seen := firstSeen[numbers[step]]; !seen {
			firstSeen[numbers[step]] = step
		} else if step-first > best.last-best.first {
			best = loop{first, step}
		}
	}
	return best
}
