package sparsechoice

import (
	_ "embed" // For the descriptions.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

var (
	//go:embed doc.go
	doc string
	//go:embed repaired.txt
	repairedDoc string
)

// Spec is sparse choice as published, with what does and does not hold of it, and its broken variants.
var Spec = define("sparse-choice", published, false).Describe(doc).
	Broken("never-yields", "A leader ignores its rivals.", "separation", define("", stubborn, false)).
	Broken("double-area", "Takes the area for a diameter, and waits twice as long to stand.", "coverage",
		define("", doubleArea, false).Default(spec.Scope{Params: map[string]string{"area": "2"}}))

// Repaired is the self-stabilizing repair, [field.AnchoredCompetition].
var Repaired = define("sparse-choice-repaired", repaired, true).Describe(repairedDoc).
	Broken("echoes-defeat", "Passes the news that a leader is beaten outwards as well as inwards.", "settles",
		define("", echoing, true).Default(spec.Scope{Params: map[string]string{"scheduler": "fair", "area": "5"}}))

type program = field.Program[field.Election]

func published(area model.Distance) program {
	return field.ElectLeaders(area, field.Weights, field.Competition())
}

func repaired(area model.Distance) program {
	return field.ElectLeaders(area, field.Weights, field.AnchoredCompetition())
}

func define(name string, elect func(area model.Distance) program, anchored bool) spec.Spec {
	return spec.WithParams(func(p *spec.Params) spec.Spec {
		area := p.Distance("area", 4*model.Unit, "the furthest that a node may be from a leader")
		claims := []properties.Property{properties.Settles(), properties.Coverage(leads, area)}
		offers := []properties.Property{
			properties.Separation(leads, (area+1)/2).Named("half-area-apart"),
			properties.OneLeaderPerComponent(leads),
			properties.LeastUIDLeads(leads),
		}
		backing := []properties.Property{allDecide, followsALeader}
		if anchored {
			claims = append(append(claims, backing...), properties.NearestLeader(membership))
		} else {
			offers = append(offers, backing...)
		}
		const two = 2 * model.Unit
		separation := properties.Separation(leads, (area+two-1)/two*two-two)
		var s spec.Spec
		if area%model.Unit == 0 {
			s = spec.Field(name, elect(area), topology.Graphs, append(claims, separation)...).OnUnitWeights("separation")
		} else {
			s = spec.Field(name, elect(area), topology.Graphs, claims...).Offer(separation)
		}
		return s.Offer(offers...).Default(spec.Sizes(1, 5)).DefaultFromAny(spec.Sizes(1, 3)).With(spec.Marks(mark))
	})
}

func leads(e field.Election) bool { return e.Leads }

func membership(e field.Election) properties.Membership {
	return properties.Membership{Leader: model.UID(e.Lead), Distance: e.Distance}
}

func mark(e field.Election) spec.Mark {
	if e.Lead == field.NoLead {
		return spec.Mark{}
	}
	return spec.Mark{Leader: e.Leads, Group: e.Lead.String()}
}

var allDecide = properties.AtEnd("all-decide", properties.Nodes(
	func(e field.Election) bool { return e.Lead != field.NoLead },
	func(w properties.World[bool]) error {
		if w.Count(false) > 0 {
			return w.Blame("a node backs nobody", false)
		}
		return nil
	})).Stating("at a fixed point, every node backs somebody")

var followsALeader = properties.AtEnd("follows-a-leader", properties.Nodes(
	func(e field.Election) field.Election { return field.Election{Leads: e.Leads, Lead: e.Lead} },
	func(w properties.World[field.Election]) error {
		for _, component := range w.Components() {
			leading := map[field.Lead]bool{field.NoLead: true}
			for _, position := range component {
				if e := w.At(position); e.Leads {
					leading[e.Lead] = true
				}
			}
			for _, position := range component {
				if lead := w.At(position).Lead; !leading[lead] {
					return w.BlameAt("a node backs "+lead.String()+", which is not a leader that it can reach", position)
				}
			}
		}
		return nil
	})).Stating("at a fixed point, each node backs nobody or a leader that it can reach")
