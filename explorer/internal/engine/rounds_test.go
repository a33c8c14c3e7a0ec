package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// climber goes up a step at each head until it reaches the top. At a tail it stays, or else goes up two.
type climber struct {
	top   int
	stays bool
}

func (climber) Knows() model.Knowledge                  { return model.KnowsNothing }
func (climber) Start(model.Node) int                    { return 0 }
func (c climber) Send(s int, _ model.Port) (bool, bool) { return true, s < c.top }

func (c climber) Step(s int, in model.Round[bool]) int {
	switch {
	case s >= c.top:
		return s
	case in.Choose(2) == 0:
		return s + 1
	case c.stays:
		return s
	}
	return s + 2
}

func (c climber) spec(claims ...properties.Property) spec.Spec {
	return spec.Sync("climber", c, topology.Rings, claims...).Default(spec.Sizes(1, 1))
}

func TestEndlessBadLuckIsExcusedOnlyWithProbabilityOne(t *testing.T) {
	unlucky := climber{top: 3, stays: true}
	assert.Equal(t, "termination in 1, looping from 0", shape(t, unlucky.spec(properties.Termination())))
	assert.Equal(t, "holds", shape(t, unlucky.spec(properties.Termination().WithProbabilityOne())))
}

func TestCostsCoverEveryFallOfTheCoins(t *testing.T) {
	rounds := func(least, most int) spec.Spec {
		return climber{top: 6}.spec(properties.RoundBound(func(properties.Facts) properties.Range {
			return properties.Between(least, most)
		}))
	}
	assert.Equal(t, "holds", shape(t, rounds(3, 6)))
	assert.Equal(t, "round-bound in 6", shape(t, rounds(3, 5)))
	assert.Equal(t, "round-bound in 3", shape(t, rounds(4, 6)))
}

func TestTheRoundLimitLeavesClaimsUndecided(t *testing.T) {
	search := searchOf(t, climber{top: 100}.spec(properties.Termination()), spec.Scope{})
	assert.Empty(t, outcomeOf(t, search).Undecided)
	search.MaxRounds = 10
	assert.Contains(t, outcomeOf(t, search).Undecided["termination"], "within 10 rounds")
}

// related searches a climber with a relation that counts the runs, and refuses a third tail.
func related(t *testing.T, c climber) (search job.Search, outcome job.Outcome, runs int) {
	search = searchOf(t, c.spec(), spec.Scope{})
	relate := func(_ *kernel.System, run kernel.Run) (*judge.Violation, error) {
		runs++
		tails := 0
		for i, step := range run.Steps[1:] {
			if tails += step.Coins[0]; tails == 3 && c.top < 10 {
				return &judge.Violation{Step: i + 1}, nil
			}
		}
		return nil, nil
	}
	search.Plan.Claims = []judge.Claim{{Name: "relation", Kind: judge.Relation, Relate: relate}}
	outcome = outcomeOf(t, search)
	return search, outcome, runs
}

func TestARelationIsJudgedOnEveryRun(t *testing.T) {
	_, outcome, runs := related(t, climber{top: 4})
	assert.Nil(t, outcome.Finding)
	assert.Empty(t, outcome.Undecided)
	assert.Equal(t, 8, runs) // Steps of 1 or 2 reach or pass the top in a Fibonacci number of ways.

	search, outcome, _ := related(t, climber{top: 6})
	require.NotNil(t, outcome.Finding)
	assert.Equal(t, 3, replay(t, search, outcome.Finding).Len())
}

func TestARelationOnTooManyRunsIsLeftUndecided(t *testing.T) {
	_, outcome, _ := related(t, climber{top: 2, stays: true})
	assert.Contains(t, outcome.Undecided["relation"], "endlessly many runs")
	_, outcome, _ = related(t, climber{top: 60})
	assert.Contains(t, outcome.Undecided["relation"], "steps in all")
}
