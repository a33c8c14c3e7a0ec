package candidacy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/properties"
)

func neverAdjacent(area model.Distance) properties.Property {
	return properties.AtEnd("separation", properties.Nodes(leads, func(w properties.World[bool]) error {
		for index, link := range w.Instance().Network.Links() {
			if w.At(link.From) && w.At(link.To) && link.Weight <= area && !w.Severed(index) {
				return w.BlameAt("two leaders are adjacent", link.From, link.To)
			}
		}
		return nil
	})).Stating("at a fixed point, no link within the area joins two leaders")
}

func greedyRegions(area model.Distance, rank strength) properties.Property {
	view := func(e field.Election) field.Election {
		return field.Election{Leads: e.Leads, Lead: e.Lead, Distance: e.Distance}
	}
	return properties.AtEnd("greedy-regions", properties.Nodes(view, func(w properties.World[field.Election]) error {
		uids := w.Instance().UIDs
		for position, route := range claimGreedily(w, area, rank) {
			right := field.Election{Leads: route.Source == position, Lead: field.Lead(uids[route.Source]), Distance: route.Distance}
			if w.At(position) != right {
				return w.BlameAt(fmt.Sprintf("a node holds %s, where the greedy regions give %s", w.At(position), right), position)
			}
		}
		return nil
	})).Stating("at a fixed point, the best unclaimed node leads all that it reaches within the area through unclaimed nodes")
}

// claimGreedily returns each node's route from the leader that claims it.
func claimGreedily(w properties.World[field.Election], area model.Distance, rank strength) []properties.Route {
	instance := w.Instance()
	order, strengths := make([]int, w.Size()), make([]int, w.Size())
	for position, uid := range instance.UIDs {
		degree := len(slices.DeleteFunc(slices.Clone(instance.Network.In(position)), w.Severed))
		order[position], strengths[position] = position, rank(uid, degree)
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(strengths[a], strengths[b]), cmp.Compare(instance.UIDs[a], instance.UIDs[b]))
	})
	routes, claimed := make([]properties.Route, w.Size()), make([]bool, w.Size())
	unclaimed := func(position int) bool { return !claimed[position] }
	for _, leader := range order {
		if unclaimed(leader) {
			for position, route := range w.Routes(properties.Paths{From: []int{leader}, Within: area, Through: unclaimed}) {
				routes[position], claimed[position] = route, true
			}
		}
	}
	return routes
}
