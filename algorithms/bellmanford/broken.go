package bellmanford

import "github.com/recount-checker/recount/model"

type oneRoundShort struct{ Algorithm }

func (a oneRoundShort) Start(n model.Node) State {
	s := a.Algorithm.Start(n)
	s.Left = max(s.Left-1, 0)
	return s
}

type firstOfferStays struct{ Algorithm }

func (a firstOfferStays) Step(s State, in model.Round[Message]) State {
	next := a.Algorithm.Step(s, in)
	if s.Dist != model.Infinite {
		next.Dist, next.Parent = s.Dist, s.Parent
	}
	return next
}
