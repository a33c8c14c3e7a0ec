package voronoi

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

type takesCandidate struct{ Program }

func (p takesCandidate) Fire(c field.Context[State]) State {
	next := p.Program.Fire(c)
	next.Cluster = model.UID(next.Election.Lead)
	return next
}

type keepsCluster struct{ Program }

func (p keepsCluster) Fire(c field.Context[State]) State {
	next := p.Program.Fire(c)
	if !next.Election.Leads {
		next.Cluster = min(next.Cluster, c.Self.Cluster)
	}
	return next
}

type leastPotential struct{ Program }

func (p leastPotential) Fire(c field.Context[State]) State {
	next := p.Program.Fire(c)
	next.Cluster = field.BroadcastByPotential(c, func(s State) (model.Distance, model.UID) { return s.Distance, s.Cluster },
		next.Distance, c.UID())
	return next
}
