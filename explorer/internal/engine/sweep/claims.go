package sweep

import (
	"math/bits"

	"github.com/recount-checker/recount/properties/judge"
)

// claimSet has a bit for each claim of the plan.
type claimSet uint64

const mostClaims = 64

func (s claimSet) first() int { return bits.TrailingZeros64(uint64(s)) }

// claimsByKind sorts the claims by how they are judged.
type claimsByKind struct {
	claims []judge.Claim
	// watched claims are asked about every state, and final ones only about an end or a loop.
	watched, final claimSet

	invariants, steps, ends, costs, sometimes                           claimSet
	eventually, leadsTo, eventuallyAlways, alwaysEventually, terminates claimSet
	// neverVacuous claims are exercised by any run.
	neverVacuous claimSet
}

// newClaimsByKind returns nil if the tables cannot judge these claims.
func newClaimsByKind(claims []judge.Claim) *claimsByKind {
	if len(claims) > mostClaims {
		return nil
	}
	r := &claimsByKind{claims: claims}
	kinds := map[judge.Kind]*claimSet{
		judge.State: &r.invariants, judge.Step: &r.steps, judge.End: &r.ends, judge.Cost: &r.costs,
		judge.Sometimes: &r.sometimes,
	}
	shapes := map[judge.Temporal]*claimSet{
		judge.Eventually: &r.eventually, judge.LeadsTo: &r.leadsTo, judge.EventuallyAlways: &r.eventuallyAlways,
		judge.AlwaysEventually: &r.alwaysEventually, judge.Terminates: &r.terminates,
	}
	for i := range claims {
		claim := &claims[i]
		set := kinds[claim.Kind]
		if claim.Kind == judge.Liveness {
			set = shapes[claim.Temporal]
		}
		if set == nil {
			return nil
		}
		*set |= 1 << i
		switch {
		case claim.Condition == nil:
		case set == &r.ends || set == &r.terminates:
			r.final |= 1 << i
		default:
			r.watched |= 1 << i
		}
		if !claim.CanBeVacuous() {
			r.neverVacuous |= 1 << i
		}
	}
	return r
}
