// Package catalog lists the algorithms that recount ships.
package catalog

import (
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/properties/spec"
)

// All returns every algorithm, in teaching order. Each holds its own broken variants.
func All() []spec.Spec { return []spec.Spec{lcr.Spec} }
