package field

import "github.com/recount-checker/recount/model"

// Candidacy is the bounded election of Pianini, Casadei and Viroli, with loop-free paths. Every node stands, and backs
// the best candidacy that reaches it within area: the lower strength wins, and then the lower UID. If strength is nil,
// the UID alone decides. It is self-stabilizing, and keeps leaders from being adjacent but no further apart.
func Candidacy(strength func(Node) int) Strategy { return candidacy{strength} }

type candidacy struct{ strength func(Node) int }

func (s candidacy) clean(n Node) Election {
	own := Election{Leads: true, Lead: Lead(n.UID())}
	if s.strength != nil {
		own.Strength = s.strength(n)
	}
	return own
}

// arbitrary draws any path without repeats, and any distance that so many links could add up to. With a strength
// function, a candidacy may carry the node's own strength, or one just better or worse.
func (s candidacy) arbitrary(n Node, choose Chooser, area model.Distance) Election {
	e, links := s.clean(n), choose.network
	var unused []model.UID
	for _, uid := range append([]model.UID{Ghost}, links.UIDs...) {
		if uid != n.UID() {
			unused = append(unused, uid)
		}
	}
	var least, most model.Distance
	for len(unused) > 0 && least+links.Lightest <= area && choose.Bool() {
		i := choose.Int(0, len(unused)-1)
		e.Path = e.Path.Append(unused[i])
		unused = append(unused[:i], unused[i+1:]...)
		least, most = least+links.Lightest, min(area, most+links.Heaviest)
	}
	if e.Path.Len() > 0 {
		e.Leads, e.Lead, e.Distance = false, Lead(e.Path.At(0)), choose.between(least, most)
	}
	if s.strength != nil {
		e.Strength += choose.Int(-1, 1)
	}
	return e
}

func (s candidacy) fire(c Context[Election], area model.Distance) Election {
	best, through := s.clean(c.Node), model.UID(0)
	for _, j := range c.Neighbours {
		offer := j.Export
		offer.Leads, offer.Distance = false, offer.Distance.Plus(j.Weight)
		if offer.Distance <= area && better(offer, best) && !offer.Path.Has(c.UID()) && !stale(c, offer) {
			best, through = offer, j.UID
		}
	}
	if through != 0 {
		best.Path = best.Path.Append(through)
	}
	return best
}

func better(a, b Election) bool {
	switch {
	case a.Strength != b.Strength:
		return a.Strength < b.Strength
	case a.Lead != b.Lead:
		return a.Lead < b.Lead
	default:
		return a.Distance < b.Distance
	}
}

// stale reports whether a neighbour that the offer came through now backs another candidate, or is a shorter way.
func stale(c Context[Election], offer Election) bool {
	for _, h := range c.Neighbours {
		same := h.Export.Lead == offer.Lead && h.Export.Strength == offer.Strength
		if (!same || h.Export.Distance.Plus(h.Weight) < offer.Distance) && offer.Path.Has(h.UID) {
			return true
		}
	}
	return false
}
