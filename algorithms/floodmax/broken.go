package floodmax

import "github.com/recount-checker/recount/model"

type oneRoundShort struct{ Algorithm }

func (oneRoundShort) Start(n model.Node) State { return start(n.UID(), max(n.Diameter()-1, 0)) }
