package catalog

import (
	"github.com/recount-checker/recount/algorithms/alertbubble"
	"github.com/recount-checker/recount/algorithms/candidacy"
	"github.com/recount-checker/recount/algorithms/dijkstraring"
	"github.com/recount-checker/recount/algorithms/gradient"
	"github.com/recount-checker/recount/algorithms/sparsechoice"
	"github.com/recount-checker/recount/algorithms/voronoi"
	"github.com/recount-checker/recount/properties/spec"
)

// aggregate lists the field programs.
func aggregate() []spec.Spec {
	return []spec.Spec{
		dijkstraring.Spec, gradient.Spec, sparsechoice.Spec, sparsechoice.Repaired, candidacy.Spec, voronoi.Spec,
		alertbubble.Spec, alertbubble.Repaired,
	}
}
