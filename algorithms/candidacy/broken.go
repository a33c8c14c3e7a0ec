package candidacy

import "github.com/recount-checker/recount/model/field"

// freeRelay passes a candidacy on as if it had come no distance.
type freeRelay struct{ program }

func (p freeRelay) Fire(c field.Context[field.Election]) field.Election {
	next := p.program.Fire(c)
	next.Distance = 0
	return next
}

// ignoresLeaders hears no offer from a leader.
type ignoresLeaders struct{ program }

func (p ignoresLeaders) Fire(c field.Context[field.Election]) field.Election {
	return p.program.Fire(field.Among(c, func(e field.Election) (field.Election, bool) { return e, !e.Leads }))
}
