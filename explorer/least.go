package explorer

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/recount-checker/recount/properties/spec"
)

// Threshold is the outcome of [Least] at one size.
type Threshold struct {
	// Value is the first at which the check was not violated, or else the last tried. It is the least value that works
	// only if the verdict is Holds.
	Value int `json:"value"`
	N     int `json:"n"`
	// Result is the check at that value.
	Result *Result `json:"result"`
	_      struct{}
}

// Least finds, for each size, the least value of a whole-number parameter with which the properties hold. It tries
// every value from first to last in turn, and assumes nothing of larger ones. Its errors are those of [Check].
func Least(ctx context.Context, algorithm spec.Spec, options Options, param string, first, last int) ([]Threshold, error) {
	if first > last {
		return nil, fmt.Errorf("the range %d..%d of %s is empty", first, last, param)
	}
	params := map[string]string{}
	maps.Copy(params, options.Scope.Params)
	options.Scope.Params, params[param] = params, strconv.Itoa(first)
	plan, err := algorithm.Plan(options.Scope)
	if err != nil {
		return nil, err
	}
	thresholds := make([]Threshold, len(plan.Sizes))
	for i, n := range plan.Sizes {
		options.Scope.MinSize, options.Scope.MaxSize = n, n
		for value := first; value <= last; value++ {
			params[param] = strconv.Itoa(value)
			result, err := Check(ctx, algorithm, options)
			if err != nil {
				return nil, err
			}
			if thresholds[i] = (Threshold{Value: value, N: n, Result: result}); result.Verdict != Violated {
				break
			}
		}
	}
	return thresholds, nil
}
