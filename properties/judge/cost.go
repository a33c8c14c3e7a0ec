package judge

import (
	"fmt"
	"math"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Measure is what a cost bound counts.
type Measure string

// The measures.
const (
	Messages Measure = "messages"
	Rounds   Measure = "rounds"
)

// CostBound limits a measure of a synchronous run. It is judged on the run's total, where the run stops. A run that
// adds to the measure for ever breaks any upper limit.
type CostBound struct {
	Measure Measure
	// Limits depends only on the instance's network, its root, and its least and greatest UID.
	Limits func(instance *model.Instance) (least, most int)
	// Phase, if set, groups consecutive rounds, and the upper limit then applies to each group's messages.
	Phase func(round int) int
	_     struct{}
}

// spent returns the total of the measure or, with phases, the largest total of one phase.
func (b *CostBound) spent(steps []kernel.Step) (most, inPhase int) {
	total, phase := 0, 0
	for i, step := range steps {
		if b.Phase != nil && b.Phase(i+1) != phase {
			total, phase = 0, b.Phase(i+1)
		}
		if b.Measure == Rounds {
			total++
		} else {
			total += len(step.Sent)
		}
		if total > most {
			most, inPhase = total, phase
		}
	}
	return most, inPhase
}

func (t *trial) cost() *Violation {
	bound := t.claim.Cost
	least, most := bound.Limits(t.sys.Instance())
	spent, phase := bound.spent(t.run.Steps[1:])
	found := &Violation{Step: t.run.Len()}
	perLap := 0
	if t.run.Lasso {
		perLap, _ = bound.spent(t.run.Steps[t.run.LoopStart+1:])
	}
	switch {
	case perLap > 0 && most < math.MaxInt:
		found.Endless = true
		found.Message = fmt.Sprintf("the run never ends, so its %s pass the bound of %d", bound.Measure, most)
	case spent > most && bound.Phase != nil:
		found.Message = fmt.Sprintf("phase %d takes %d %s, above the bound of %d", phase, spent, bound.Measure, most)
	case spent > most:
		found.Message = fmt.Sprintf("the run takes %d %s, above the bound of %d", spent, bound.Measure, most)
	case spent < least && perLap == 0 && (t.run.Lasso || t.ended(t.run.Len())):
		found.Endless = t.run.Lasso
		found.Message = fmt.Sprintf("the run takes %d %s, below the bound of %d", spent, bound.Measure, least)
	default:
		return nil
	}
	return found
}
