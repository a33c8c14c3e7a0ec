package alertbubble

import (
	"slices"

	"github.com/recount-checker/recount/model/field"
)

func oneHopShort(p program) field.Program[State] {
	p.maxHops--
	return p
}

type localTotal struct{ program }

func (p localTotal) Fire(c field.Context[State]) State {
	return p.spawn(c, func(key int, c field.Context[alert]) (alert, field.Status) {
		a, status := p.alert(key, c)
		a.Total = a.Count
		return a, status
	})
}

func withLocalTotal(p program) field.Program[State] { return localTotal{p} }

func originRevives(p program) field.Program[State] {
	p.sourceNeedsAlarm = false
	return p
}

// endlessWave renews the reach of every mark that it takes.
type endlessWave struct{ program }

func (p endlessWave) Fire(c field.Context[State]) State {
	next := p.program.Fire(c)
	for key, own := range next.Processes.All() {
		if own.Status == field.Terminated {
			next.Processes = next.Processes.With(key, process{Status: field.Terminated, Reach: p.maxHops})
		}
	}
	return next
}

func withEndlessWave(p program) field.Program[State] { return endlessWave{p} }

// hastyNewcomer overlooks its neighbours' marks while it takes part in nothing.
type hastyNewcomer struct{ program }

func (p hastyNewcomer) Fire(c field.Context[State]) State {
	if c.Self.Processes.Len() == 0 && !c.Senses(alarmSensor) {
		c.Neighbours = slices.Clone(c.Neighbours)
		for i := range c.Neighbours {
			processes := &c.Neighbours[i].Export.Processes
			for key, theirs := range processes.All() {
				if theirs.Status == field.Terminated {
					*processes = processes.Without(key)
				}
			}
		}
	}
	return p.program.Fire(c)
}

func withHastyNewcomer(p program) field.Program[State] { return hastyNewcomer{p} }
