package voronoi

import (
	"fmt"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

// State is one node's export.
type State struct {
	Election field.Election
	// Cluster is the UID of a nearest leader, and Distance how far that is.
	Cluster  model.UID
	Distance model.Distance
}

// String returns the election, then @cluster/distance.
func (s State) String() string { return fmt.Sprintf("%s@%d/%s", s.Election, s.Cluster, s.Distance) }

func election(s State) field.Election { return s.Election }
func cluster(s State) model.UID       { return s.Cluster }
func distance(s State) model.Distance { return s.Distance }

// Program partitions the network round the leaders that Elect chooses.
type Program struct {
	Elect field.Program[field.Election]
	_     struct{}
}

// Clean knows of no leader.
func (p Program) Clean(n field.Node) State {
	return State{Election: p.Elect.Clean(n), Cluster: n.UID(), Distance: model.Infinite}
}

// Arbitrary is any election, cluster and distance.
func (p Program) Arbitrary(n field.Node, choose field.Chooser) State {
	return State{Election: p.Elect.Arbitrary(n, choose), Cluster: choose.UID(), Distance: choose.Distance(n.Horizon())}
}

// Fire elects, and takes the cluster of the neighbour on the way to the nearest leader.
func (p Program) Fire(c field.Context[State]) State {
	elected := p.Elect.Fire(field.Part(c, election))
	d, parent := field.Gradient(c, distance, elected.Leads, c.Horizon())
	return State{Election: elected, Cluster: field.Broadcast(c, cluster, parent, c.UID()), Distance: d}
}
