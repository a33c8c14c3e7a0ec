package properties

import (
	"errors"

	"github.com/recount-checker/recount/properties/judge"
)

func newLiveness(name string, shape judge.Temporal, c Condition) Property {
	p := newProperty(name, judge.Liveness, c)
	p.claim.Temporal = shape
	return p
}

// Eventually claims that every fair run reaches a state that satisfies the condition. Here and in the other liveness
// properties, a run that ends stays in its last state for ever.
func Eventually(name string, c Condition) Property { return newLiveness(name, judge.Eventually, c) }

// LeadsTo claims that in every fair run, whenever the premise holds, the outcome holds then or later.
func LeadsTo(name string, premise, outcome Condition) Property {
	p := newLiveness(name, judge.LeadsTo, outcome)
	p.claim.Premise, p.claim.Err = premise.erased, errors.Join(p.claim.Err, premise.check())
	return p
}

// EventuallyAlways claims that in every fair run the condition comes to hold for good.
func EventuallyAlways(name string, c Condition) Property {
	return newLiveness(name, judge.EventuallyAlways, c)
}

// AlwaysEventually claims that in every fair run the condition holds again and again.
func AlwaysEventually(name string, c Condition) Property {
	return newLiveness(name, judge.AlwaysEventually, c)
}

// Termination claims that every fair run ends.
func Termination() Property {
	return Property{judge.Claim{
		Name: "termination", Statement: "every run ends", Kind: judge.Liveness, Temporal: judge.Terminates,
	}}
}

// EndsIn claims that every fair run ends, in a state that satisfies the condition.
func EndsIn(name string, c Condition) Property { return newLiveness(name, judge.Terminates, c) }

// WithProbabilityOne weakens a liveness property for an algorithm that flips coins: it may fail on runs that need
// endless bad luck, such as a tie in every draw, but under no fair scheduler with a probability above 0.
func (p Property) WithProbabilityOne() Property {
	if p.claim.Kind != judge.Liveness {
		return p.refuse("only a liveness property takes WithProbabilityOne")
	}
	p.claim.AlmostSurely = true
	return p
}
