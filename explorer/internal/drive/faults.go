package drive

import (
	"context"

	"github.com/recount-checker/recount/model"
)

// spareFaults replaces the counterexample by the least one with the fewest faults. It searches again under each
// smaller budget, fewest first, up to the number that the known one uses, so that the result does not depend on which
// was known.
func (p pass) spareFaults(ctx context.Context) error {
	known, budget := p.Record.Least, p.setting.Faults
	if known == nil || p.Record.Stopped != "" {
		return nil
	}
	p.Record.Least = nil
	for total := 0; total <= known.Faults && total < budget.Total() && p.Record.Least == nil; total++ {
		for _, p.setting.Faults = range budgetsWithin(budget, total) {
			s := &scan{pass: p, next: p.first}
			if err := s.search(ctx); err != nil {
				return err
			}
		}
	}
	p.Record.Offer(known)
	return nil
}

// budgetsWithin lists the ways to allow exactly total faults without exceeding the budget in any kind.
func budgetsWithin(budget model.Faults, total int) []model.Faults {
	var all []model.Faults
	var kinds []*int
	for _, count := range budget.Kinds() {
		kinds = append(kinds, count)
	}
	var spread func(kind, left int)
	spread = func(kind, left int) {
		if kind == len(kinds) {
			if left == 0 {
				all = append(all, budget)
			}
			return
		}
		most := *kinds[kind]
		for count := min(most, left); count >= 0; count-- {
			*kinds[kind] = count
			spread(kind+1, left-count)
		}
		*kinds[kind] = most
	}
	spread(0, total)
	return all
}
