package spec

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model/kernel"
)

// checkBudgets refuses a budget for an event that the algorithm does not seem to have, which would limit nothing.
func (p *Plan) checkBudgets() error {
	missing := p.Setting.Budgets.Names()
	if missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(p.MoveNames, name) }); len(missing) == 0 {
		return nil
	}
	known, whole := p.eventNames(func(names []string) bool {
		missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(names, name) })
		return len(missing) == 0
	})
	if !whole {
		return nil
	} else if known == nil {
		return fmt.Errorf("there is a budget for %q, but it has no events, timers or moves", missing[0])
	}
	return fmt.Errorf("there is a budget for %q, but its events are %s; a rare one needs listing in spec.MoveNames",
		missing[0], strings.Join(known, ", "))
}

// eventNames collects the names of events along some fixed pseudo-random runs, and reports whether it took them all. It
// stops once it has enough, and at a fault of the user's code, which a check will report.
func (p *Plan) eventNames(enough func(names []string) bool) (names []string, whole bool) {
	const runs, steps = 30, 60
	random := rand.New(rand.NewPCG(1, 1))
	instance, err := p.Instances.One(p.Class, p.Program.Signature().Knows, p.Sizes[len(p.Sizes)-1])
	setting := p.Setting
	setting.Budgets = nil
	sys, failure := kernel.NewSystem(p.Program, instance, setting)
	if failure == nil {
		sys.Forge(p.Forgery)
	}
	for run := 0; run < runs && err == nil && failure == nil; run++ {
		var step kernel.Step
		step, err = sys.Begin(random.IntN, random.IntN)
		for i := 0; i < steps && err == nil; i++ {
			var found []string
			if found, err = sys.EventNames(step.State); enough(found) {
				return nil, false
			}
			names = slices.Compact(slices.Sorted(slices.Values(append(names, found...))))
			forced, _ := sys.Forced(step.State, nil)
			if next, err := sys.Strike(step.State, 0, random.IntN, random.IntN); err == nil && random.IntN(1+len(forced)) == 0 {
				step = next
			} else if forced != nil {
				step, failure = sys.Apply(step.State, forced[random.IntN(len(forced))], kernel.Picked(random.IntN))
			}
			err = cmp.Or(err, failure)
		}
	}
	return names, err == nil && failure == nil
}
