package gradient

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

const source = "source"

// Program is the gradient from the nodes with the least UIDs.
type Program struct {
	// Sources is the number of sources.
	Sources int
	_       struct{}
}

func distance(d model.Distance) model.Distance { return d }

// Sensors marks the sources.
func (p Program) Sensors(n field.Node) []field.Stage {
	if n.Rank() > p.Sources {
		return nil
	}
	return []field.Stage{field.While(source)}
}

// Clean knows of no source.
func (Program) Clean(field.Node) model.Distance { return model.Infinite }

// Arbitrary is any distance.
func (Program) Arbitrary(n field.Node, choose field.Chooser) model.Distance {
	return choose.Distance(n.Horizon())
}

// Fire takes the shortest way that a neighbour offers.
func (Program) Fire(c field.Context[model.Distance]) model.Distance {
	d, _ := field.Gradient(c, distance, c.Senses(source), c.Horizon())
	return d
}
