package sparsechoice

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

type neverYields struct{ program }

func (p neverYields) Fire(c field.Context[field.Election]) field.Election {
	if c.Self.Leads {
		return field.Election{Leads: true, Lead: c.Self.Lead}
	}
	return p.program.Fire(c)
}

func stubborn(area model.Distance) program { return neverYields{published(area)} }

func doubleArea(area model.Distance) program { return published(min(2*area, model.MaxWeight)) }

// echoesDefeat lets the news that a leader is beaten travel outwards too.
type echoesDefeat struct {
	program
	area model.Distance
}

func (p echoesDefeat) Fire(c field.Context[field.Election]) field.Election {
	next := p.program.Fire(c)
	for _, j := range c.Neighbours {
		next.Beaten = next.Beaten || j.Export.Beaten && !next.Leads && 2*next.Distance < p.area
	}
	return next
}

func echoing(area model.Distance) program { return echoesDefeat{repaired(area), area} }
