package drive

import (
	"context"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// spareFaults replaces the counterexample by the least one with the fewest faults. It searches again under each
// smaller budget, fewest first, up to the number that the known one uses, so that the result does not depend on which
// was known.
func (d *Driver) spareFaults(ctx context.Context, space *topology.Space, lo, hi uint64) error {
	known, setting := d.Record.Least, d.Job.Plan.Setting
	budget := setting.Faults
	d.Record.Least = nil
	for total := 0; total <= known.Faults && total < budget.Total() && d.Record.Least == nil; total++ {
		for _, setting.Faults = range budgetsWithin(budget, total) {
			s := &scan{Driver: d, n: known.Trace.Network.Nodes, space: space, setting: setting, next: lo, end: hi}
			if err := s.search(ctx); err != nil {
				return err
			}
		}
	}
	d.Record.Offer(known)
	return nil
}

// budgetsWithin lists the ways to allow exactly total faults without exceeding the budget in any kind.
func budgetsWithin(budget model.Faults, total int) []model.Faults {
	var all []model.Faults
	kinds := []*int{&budget.Loss, &budget.Dup, &budget.Crash, &budget.Restart, &budget.Partition}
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
