package election

import (
	"fmt"

	"github.com/recount-checker/recount/properties"
)

// PhaseSurvivors is the lemma behind the cost of Hirschberg and Sinclair's election.
func PhaseSurvivors[S comparable](phase func(S) int) properties.Property {
	return properties.Invariant("phase-survivors", properties.Nodes(phase, fewSurvive)).
		Stating("at most ⌊n/(2^(l-1)+1)⌋ nodes reach phase l, for each l ≥ 1")
}

func fewSurvive(w properties.World[int]) error {
	var phases []int
	for p := range w.Counts() {
		phases = append(phases, p)
	}
	// The bound falls as l rises, so only a phase that some node is in can be the one to break it.
	survivors := 0
	for i := len(phases) - 1; i >= 0 && phases[i] >= 1; i-- {
		survivors += w.Count(phases[i])
		if most := w.Size() / (1<<(phases[i]-1) + 1); survivors > most {
			reason := fmt.Sprintf("%d of %d nodes reach phase %d, above the bound of %d", survivors, w.Size(), phases[i], most)
			return w.Blame(reason, phases[i:]...)
		}
	}
	return nil
}

// PhaseBound limits the phases of Hirschberg and Sinclair's election, which count from 0.
func PhaseBound[S comparable](phase func(S) int) properties.Property {
	return properties.Invariant("phase-bound", properties.Nodes(phase, fewPhases)).Stating("at most 1+⌈lg n⌉ phases")
}

func fewPhases(w properties.World[int]) error {
	last := CeilLog(w.Size())
	for p := range w.Counts() {
		if p > last {
			return w.Blame(fmt.Sprintf("phase %d begins, but the last should be phase %d", p, last), p)
		}
	}
	return nil
}
