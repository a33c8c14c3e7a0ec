package candidacy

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

// Spec is the election with its theorems and broken variants.
var Spec = define(func(p program) program { return p }).Describe(doc).
	Broken("free-relay", "Passes a candidacy on without its distance.", "greedy-regions",
		define(func(p program) program { return freeRelay{p} })).
	Broken("ignores-leaders", "Takes offers only from nodes that back another.", "separation",
		define(func(p program) program { return ignoresLeaders{p} }).Default(spec.Scope{Properties: []string{"separation"}}))

type program = field.Program[field.Election]

// strength ranks a candidate: the lower wins.
type strength func(uid model.UID, degree int) int

var strengths = map[string]strength{
	"uid":    func(model.UID, int) int { return 0 },
	"parity": func(uid model.UID, _ int) int { return int(uid % 2) },
	"degree": func(_ model.UID, degree int) int { return -degree },
}

func define(vary func(program) program) spec.Spec {
	return spec.WithParams(func(p *spec.Params) spec.Spec {
		area := p.Distance("area", 2*model.Unit, "the furthest that a candidacy travels")
		priority := p.OneOf("strength", []string{"uid", "parity", "degree"},
			"what ranks candidates: the UID alone, even UIDs first, or the best connected first")
		rank := strengths[priority]
		strategy := field.Candidacy(nil)
		if priority != "uid" {
			strategy = field.Candidacy(func(n field.Node) int { return rank(n.UID(), n.Degree()) })
		}
		elect := vary(field.ElectLeaders(area, field.Weights, strategy))
		settles, greedy, separation := properties.Settles(), greedyRegions(area, rank), neverAdjacent(area)
		s := spec.Field("candidacy", elect, topology.Graphs, settles, greedy, separation).OnUnitWeights("separation")
		if area%model.Unit != 0 {
			s = spec.Field("candidacy", elect, topology.Graphs, settles, greedy).Offer(separation)
		}
		return s.Offer(
			properties.Coverage(leads, area),
			properties.LeastUIDLeads(leads),
			properties.ClustersConnected(lead),
			properties.OneLeaderPerComponent(leads),
			properties.Separation(leads, area+1).Named("beyond-area").
				Stating("at a fixed point, leaders are more than the area apart"),
		).Default(spec.Sizes(1, 5)).DefaultFromAny(spec.Sizes(1, 3)).With(spec.Marks(mark))
	})
}

func leads(e field.Election) bool     { return e.Leads }
func lead(e field.Election) model.UID { return model.UID(e.Lead) }
func mark(e field.Election) spec.Mark { return spec.Mark{Leader: e.Leads, Group: e.Lead.String()} }
