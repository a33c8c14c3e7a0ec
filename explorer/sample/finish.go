package sample

import (
	"context"
	"errors"
	"slices"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/properties/judge"
)

// What the exhaustive end of shrinking may spend, over all sizes.
const (
	checkedStates = 300_000
	// checkedNodes is summed over instances.
	checkedNodes = 200_000
	// Beyond these sizes, the successors of one state can be too many to list, which no limit on states would stop.
	checkedSize, checkedSizeOfFaultyRounds = 8, 5
)

// checkUpTo checks the sizes up to that of a failure, for as long as that is cheap. It returns a counterexample if it
// finds one that is at least as small. Shrinking alone can end in a local minimum.
func (s *sampler) checkUpTo(ctx context.Context, least *failure) (*explorer.Counterexample, error) {
	states, nodes := int64(checkedStates), int64(checkedNodes)
	options := explorer.Options{Scope: s.scope, Workers: 1, MaxRounds: s.options.MaxRounds}
	options.Scope.Instances = s.plan.Instances
	largest := min(least.size(), checkedSize)
	if rules := least.system.Rules(); rules.Rounds && len(rules.Rules) > 1 {
		largest = min(largest, checkedSizeOfFaultyRounds)
	}
	for _, n := range s.plan.Sizes {
		if n > largest || states <= 0 || ctx.Err() != nil {
			break
		}
		space, err := s.plan.Space(n)
		if err != nil || !space.Count().IsInt64() || space.Count().Int64() > nodes/int64(n) {
			break
		}
		nodes -= space.Count().Int64() * int64(n)
		options.Scope.MinSize, options.Scope.MaxSize, options.MaxStates = n, n, uint64(states)
		result, err := explorer.Check(ctx, s.algorithm, options)
		if _, faulty := errors.AsType[*explorer.ModelError](err); faulty {
			return nil, err
		} else if err != nil {
			break
		}
		if found := result.Counterexample; found != nil {
			claim := slices.IndexFunc(s.plan.Claims, func(c judge.Claim) bool { return c.Name == found.Property })
			if slices.Compare([]int{found.N, found.Faults, found.Steps, claim}, least.rank()) > 0 {
				break
			}
			return found, nil
		}
		for _, size := range result.Sizes {
			if states -= int64(size.States); size.Depth != nil {
				states = 0
			}
		}
	}
	return nil, nil
}
