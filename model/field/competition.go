package field

import "github.com/recount-checker/recount/model"

// Competition is the sparse choice of Beal and Viroli. A node with no leader within area becomes one, and leaders whose
// inner halves touch compete: the least random identifier wins. The draw only orders the nodes, so the UID stands for
// it, and a check of all placements covers all draws.
//
// It is not self-stabilizing, and a node may back nobody, or one that no longer leads. [AnchoredCompetition] repairs
// both.
func Competition() Strategy { return competition{} }

type competition struct{}

func backing(n Node, lead Lead, distance model.Distance) Election {
	return Election{Leads: lead == Lead(n.UID()), Lead: lead, Distance: distance}
}

func (competition) clean(n Node) Election { return backing(n, Lead(n.UID()), model.Infinite) }

func (competition) arbitrary(n Node, choose Chooser, area model.Distance) Election {
	lead := NoLead
	if !choose.Bool() {
		lead = Lead(choose.UID())
	}
	return backing(n, lead, choose.Distance(area))
}

func (competition) fire(c Context[Election], area model.Distance) Election {
	distance, _ := Gradient(c, electionDistance, c.Self.Leads, area)
	switch {
	case distance > area:
		return backing(c.Node, Lead(c.UID()), distance)
	case !inner(distance, area):
		return backing(c.Node, NoLead, distance)
	}
	lead := c.Self.Lead
	for _, j := range c.Neighbours {
		if inner(j.Export.Distance.Plus(j.Weight), area) {
			lead = min(lead, j.Export.Lead)
		}
	}
	return backing(c.Node, lead, distance)
}

// AnchoredCompetition is [Competition] with every name tied to a distance from its owner, which makes it
// self-stabilizing with the same coverage and separation.
//
// A node backs its nearest leader. Where the inner halves of two leaders touch, the node on the greater one's side is
// beaten. That news travels only towards the leader, which steps down on hearing it. So a stale name only moves to
// greater distances and stale news only to smaller ones, and neither can circle.
func AnchoredCompetition() Strategy { return anchored{} }

type anchored struct{}

func anchoredAt(n Node, lead Lead, distance model.Distance) Election {
	return Election{Leads: lead == Lead(n.UID()) && distance == 0, Lead: lead, Distance: distance}
}

func (anchored) clean(n Node) Election { return anchoredAt(n, Lead(n.UID()), 0) }

func (anchored) arbitrary(n Node, choose Chooser, area model.Distance) Election {
	e := anchoredAt(n, Lead(choose.UID()), choose.between(0, area))
	e.Beaten = e.Distance > 0 && inner(e.Distance, area) && choose.Bool()
	return e
}

func (a anchored) fire(c Context[Election], area model.Distance) Election {
	own := a.clean(c.Node)
	if c.Self.Leads && !beaten(c, own, area) {
		return own
	}
	next := Election{Distance: model.Infinite}
	for _, j := range c.Neighbours {
		distance := j.Export.Distance.Plus(j.Weight)
		if distance < next.Distance || distance == next.Distance && j.Export.Lead < next.Lead {
			next = anchoredAt(c.Node, j.Export.Lead, distance)
		}
	}
	if next.Distance > area {
		return own
	}
	next.Beaten = beaten(c, next, area)
	return next
}

// beaten reports whether a node in a leader's inner half touches that of a better leader, or hears from further out
// that some node does.
func beaten(c Context[Election], own Election, area model.Distance) bool {
	for _, j := range c.Neighbours {
		touches := j.Export.Lead < own.Lead && inner(j.Export.Distance.Plus(j.Weight), area)
		hears := j.Export.Beaten && j.Export.Lead == own.Lead && j.Export.Distance > own.Distance
		if touches || hears {
			return inner(own.Distance, area)
		}
	}
	return false
}
