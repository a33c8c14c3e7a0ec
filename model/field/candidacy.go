package field

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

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

// arbitrary draws any path with no repeat and at most one ghost, and any distance that so many links could add up to.
func (s candidacy) arbitrary(n Node, choose Chooser, area model.Distance) Election {
	e, links := s.clean(n), choose.network
	isGhost := func(uid model.UID) bool { _, lives := slices.BinarySearch(links.UIDs, uid); return !lives }
	unused := slices.Delete(slices.Concat([]model.UID{Ghost}, links.UIDs, links.Ghosts), n.Rank(), n.Rank()+1)
	var least, most model.Distance
	for len(unused) > 0 && least+links.Lightest <= area && choose.Bool() {
		next := unused[choose.Int(0, len(unused)-1)]
		e.Path = e.Path.Append(next)
		unused = slices.DeleteFunc(unused, func(uid model.UID) bool { return uid == next || isGhost(next) && isGhost(uid) })
		least, most = least+links.Lightest, min(area, most+links.Heaviest)
	}
	if e.Path.Len() > 0 {
		e.Leads, e.Lead, e.Distance = false, Lead(e.Path.At(0)), choose.between(least, most)
	}
	if s.strength != nil {
		all := s.strengths(e.Strength, links.Sites)
		e.Strength = all[choose.Int(0, len(all)-1)]
	}
	return e
}

// strengths lists every strength that some node has, whatever it senses, and those just better and worse. The three
// round own come first.
func (s candidacy) strengths(own int, sites []kernel.FieldSite) []int {
	var all []int
	add := func(n Node) { strength := s.strength(n); all = append(all, strength-1, strength, strength+1) }
	for i := range sites {
		n := nodeAt(&sites[i])
		add(n)
		for _, stage := range sites[i].Script {
			n.sensors = stage.On
			add(n)
		}
	}
	slices.Sort(all)
	near := []int{own - 1, own, own + 1}
	return append(near, slices.DeleteFunc(slices.Compact(all), func(other int) bool { return slices.Contains(near, other) })...)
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
		best.Path = c.extended(best.Path, through)
	}
	return best
}

// extension is a path before and after a node was appended.
type extension struct {
	before, after model.Seq[model.UID]
	through       model.UID
}

// extended appends a neighbour to its path. Much the same paths come up round after round, and interning one costs a
// quarter of a firing, so the latest are kept for each neighbour and length.
func (n Node) extended(path model.Seq[model.UID], through model.UID) model.Seq[model.UID] {
	const lengths = 4
	r := n.room
	if r == nil {
		return path.Append(through)
	} else if len(r.extensions) < lengths*n.Size() {
		r.extensions = make([]extension, lengths*n.Size())
	}
	e := &r.extensions[(lengths*uint(through)+uint(path.Len()))%uint(len(r.extensions))]
	if e.before != path || e.through != through {
		*e = extension{path, path.Append(through), through}
	}
	return e.after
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
