package judge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// corridor paces between 0 and 1. It can leave for 2 from either if the door is wide, and otherwise only from 1.
type corridor struct {
	model.NoComponents[int]
	wide bool
}

func (corridor) StartShared(int, model.Coin) int { return 0 }

func (c corridor) SharedMoves(at int, offer func(string, int)) {
	if at < 2 {
		offer("pace", 1-at)
	}
	if at == 1 || at == 0 && c.wide {
		offer("leave", 2)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pacing is the lasso that takes so many paces and claims to loop to the start.
func pacing(c corridor, fairness model.Fairness, paces int) (*kernel.System, kernel.Run) {
	instance := must(topology.Selection{}.One(topology.Components, model.KnowsNothing, 1))
	sys := must(kernel.NewSystem(must(kernel.NewMachine(c)), instance, model.Setting{Fairness: fairness}))
	run := kernel.Run{Lasso: true, Steps: []kernel.Step{must(sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil))}}
	for range paces {
		run.Steps = append(run.Steps, must(sys.Apply(run.Last(), kernel.Action{Verb: kernel.Move, Node: -1, Name: "pace"}, nil)))
	}
	return sys, run
}

func ExampleFirst() {
	home := properties.Invariant("home", properties.Shared(func(at int) bool { return at == 0 }))
	sys, run := pacing(corridor{}, model.NoFairness, 2)
	claim, violation, shown, _ := judge.First([]judge.Claim{properties.Termination().Claim(), home.Claim()}, sys, run)
	fmt.Println(claim, violation.Step, shown.Lasso)
	// Output: 1 1 false
}

func TestOnlyAFairClosedLassoViolatesLiveness(t *testing.T) {
	claim := properties.Termination().Claim()
	for _, c := range []struct {
		wide     bool
		fairness model.Fairness
		paces    int
		violates bool
	}{
		{true, model.NoFairness, 2, true},
		{true, model.NoFairness, 1, false},
		{true, model.WeakFairness, 2, false},
		{false, model.WeakFairness, 2, true},
		{false, model.StrongFairness, 2, false},
	} {
		found := must(claim.Judge(pacing(corridor{wide: c.wide}, c.fairness, c.paces)))
		assert.Equal(t, c.violates, found != nil, "%+v", c)
	}
}
