// Package catalog lists the algorithms that recount ships.
package catalog

import (
	"github.com/recount-checker/recount/algorithms/floodmax"
	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/algorithms/paxos"
	"github.com/recount-checker/recount/algorithms/raftelection"
	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/properties/spec"
)

// All returns every algorithm, in teaching order. Each holds its own broken variants.
func All() []spec.Spec {
	return []spec.Spec{
		lcr.Spec,
		hs.Spec,
		floodmax.Spec,
		lcrasync.Spec,
		floodmaxasync.Spec,
		raftelection.Spec,
		paxos.Spec,
		twophasecommit.Spec,
	}
}
