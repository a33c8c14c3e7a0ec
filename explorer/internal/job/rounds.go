package job

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties/judge"
)

// RoundLimit returns the number of rounds after which a synchronous run is given up as undecided. It calls the user's
// round bound, and so may panic.
func (j *Job) RoundLimit(instance *model.Instance) int {
	if j.MaxRounds > 0 {
		return j.MaxRounds
	}
	const usual, ceiling = 10_000, 1 << 28
	limit := usual + 100*instance.Network.Size()
	for _, claim := range slices.Concat(j.Plan.Claims, j.Plan.Unselected) {
		if claim.Kind == judge.Cost && claim.Cost.Measure == judge.Rounds {
			if _, most := claim.Cost.Limits(instance); most < ceiling {
				limit = max(limit, 4*most)
			}
		}
	}
	return limit
}
