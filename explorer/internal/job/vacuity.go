package job

import (
	"fmt"

	"github.com/recount-checker/recount/properties/judge"
)

// Vacuity of starts and of ends is judged for each instance, so that one that says nothing is not excused by the rest.

// LeaveCutOff records that a bound lets an instance of n nodes take no step at all.
func (t *Coverage) LeaveCutOff(claims []judge.Claim, n int, bound string) {
	for i := range claims {
		t.Leave(claims[i].Name, fmt.Sprintf("vacuous: at n = %d, the bound %q cuts every start or every first step of an instance", n, bound))
	}
}

// LeaveEndless records that no run of an instance of n nodes ends.
func (t *Coverage) LeaveEndless(claims []judge.Claim, n int) {
	for i := range claims {
		if claims[i].Kind == judge.End {
			t.Leave(claims[i].Name, fmt.Sprintf("vacuous: no run ends on an instance with n = %d", n))
		}
	}
}

// LeavePruned records that a bound cut the one run of an instance after so many steps, or -1 for its start.
func (t *Coverage) LeavePruned(claims []judge.Claim, n int, bound string, steps int) {
	if t.Pruned.Add(bound); steps < 1 {
		t.LeaveCutOff(claims, n, bound)
	}
	t.LeaveEndless(claims, n)
}
