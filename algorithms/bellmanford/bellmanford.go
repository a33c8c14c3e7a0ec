package bellmanford

import "github.com/recount-checker/recount/model"

// Message is its sender's distance.
type Message struct {
	From model.UID
	Dist model.Distance
}

// State is one node's state.
type State struct {
	UID     model.UID
	Dist    model.Distance
	Parent  model.UID                 // Zero at the root, and while Dist is infinite.
	Left    int                       // The rounds still to run.
	Weights model.Seq[model.Distance] // By port.
}

// Algorithm is synchronous Bellman-Ford.
type Algorithm struct{}

// Knows declares that a node knows its UID, n, its edges' weights and whether it is the root.
func (Algorithm) Knows() model.Knowledge {
	return model.KnowsUID | model.KnowsSize | model.KnowsWeights | model.KnowsRoot
}

// Start puts the root at distance 0.
func (Algorithm) Start(n model.Node) State {
	s := State{UID: n.UID(), Dist: model.Infinite, Left: n.Size() - 1}
	if n.IsRoot() {
		s.Dist = 0
	}
	for port := range model.Port(n.InPorts()) {
		s.Weights = s.Weights.Append(n.Weight(port))
	}
	return s
}

// Send offers a finite distance while rounds are left.
func (Algorithm) Send(s State, _ model.Port) (Message, bool) {
	return Message{s.UID, s.Dist}, s.Left > 0 && s.Dist != model.Infinite
}

// Step relaxes the node's edges. Of equal improvements it takes the smallest sender's.
func (Algorithm) Step(s State, in model.Round[Message]) State {
	before := s.Dist
	for from, m := range in.All() {
		offer := m.Dist.Plus(s.Weights.At(int(from)))
		if offer < s.Dist || offer == s.Dist && offer < before && m.From < s.Parent {
			s.Dist, s.Parent = offer, m.From
		}
	}
	s.Left = max(s.Left-1, 0)
	return s
}
