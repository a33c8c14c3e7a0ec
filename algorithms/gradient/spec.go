package gradient

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is the gradient with its theorems and a broken variant.
var Spec = define(func(p Program) field.Program[model.Distance] { return p }).Describe(doc).
	Broken("never-rises", "Keeps its old distance if that is less, which is right only until a link is lost.", "shortest-paths",
		define(func(p Program) field.Program[model.Distance] { return neverRises{p} }).
			Default(spec.Scope{Params: map[string]string{"start": "cut"}}))

func define(vary func(Program) field.Program[model.Distance]) spec.Spec {
	return spec.WithParams(func(p *spec.Params) spec.Spec {
		program := Program{Sources: p.Int("sources", 1, 0, 1000, "how many nodes, those with the least UIDs, are sources")}
		return spec.Field("gradient", vary(program), topology.Graphs,
			properties.Settles(),
			properties.ExactDistances(distance, source),
		).Default(spec.Sizes(1, 5)).DefaultFromAny(spec.Sizes(1, 4)).With(spec.Marks(mark))
	})
}

func mark(d model.Distance) spec.Mark { return spec.Mark{Leader: d == 0, Group: d.String()} }
