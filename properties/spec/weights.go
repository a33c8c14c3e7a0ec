package spec

import (
	"cmp"
	"fmt"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// checkWeights refuses to make up the weights that a file leaves out, if the algorithm would read them.
func (p *Plan) checkWeights() error {
	chosen := p.Instances
	if !p.Program.Signature().Knows.Has(model.KnowsWeights) || cmp.Or(chosen.Weights, topology.FileWeights) != topology.FileWeights {
		return nil
	}
	for _, network := range chosen.Networks {
		if network != nil && network.Layout().MissingWeight != "" {
			return fmt.Errorf("it reads weights, but in %s, %s: give every edge a weight, or ignore them all with --weights unit",
				cmp.Or(chosen.Source, "the given network"), network.Layout().MissingWeight)
		}
	}
	return nil
}
