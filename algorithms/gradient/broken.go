package gradient

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

type neverRises struct{ Program }

func (p neverRises) Fire(c field.Context[model.Distance]) model.Distance {
	return min(c.Self, p.Program.Fire(c))
}
