package alertbubble

import (
	"fmt"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
)

const (
	alarmSensor = "alarm"
	clearSensor = "clear"
)

// alert is what a node exports within one process.
type alert struct {
	Hops   model.Distance
	Parent model.UID
	// Count is the number of nodes whose way to the origin leads through this one, and Total is the origin's.
	Count, Total int
}

type process = field.Process[alert]

// State is one node's export. A process's key is the rank of its origin.
type State struct{ Processes model.Map[int, process] }

// String describes the processes in order of key, joined by "+".
func (s State) String() string {
	parts := []string{"."}
	for key, p := range s.Processes.All() {
		for len(parts) < key {
			parts = append(parts, ".")
		}
		parts[key-1] = describe(p)
	}
	return strings.Join(parts, "+")
}

func describe(p process) string {
	letter, a := strings.ToUpper(p.Status.String()[:1]), p.Export
	switch {
	case p.Status == field.Terminated && p.Reach == 0:
		return letter
	case p.Status == field.Terminated:
		return fmt.Sprint(letter, p.Reach)
	case a.Total == 0:
		return letter + a.Hops.String()
	default:
		return fmt.Sprintf("%s%s/%d/%d/%d", letter, a.Hops, a.Parent, a.Count, a.Total)
	}
}

type program struct {
	origins, maxHops, emitHops int
	script                     []field.Stage
	// pulses says that the script ends with the alarm off, after a clear that the environment may withhold.
	pulses bool
	// counts is false to drop the parent, the count and the total, on which marks and hops never depend.
	counts bool
	// boundedWave and sourceNeedsAlarm are the repair.
	boundedWave, sourceNeedsAlarm bool
}

func hops(count int) model.Distance { return model.Distance(count) * model.Unit }

func (p program) Sensors(n field.Node) []field.Stage {
	if n.Rank() > p.origins {
		return nil
	}
	return p.script
}

func (program) Clean(field.Node) State { return State{} }

func (p program) Arbitrary(n field.Node, choose field.Chooser) (s State) {
	for key := 1; key <= min(p.origins, n.Size()); key++ {
		switch choose.Int(0, 2) {
		case 1:
			mark := process{Status: field.Terminated}
			if p.boundedWave {
				mark.Reach = choose.Int(0, p.maxHops)
			}
			s.Processes = s.Processes.With(key, mark)
		case 2:
			a := alert{Hops: hops(choose.Int(0, p.maxHops))}
			if p.counts {
				a.Parent, a.Count, a.Total = choose.Parent(n), choose.Count(), choose.Count()
			}
			s.Processes = s.Processes.With(key, process{Status: field.EmitIf(a.Hops <= hops(p.emitHops)), Export: a})
		}
	}
	return s
}

func (p program) Fire(c field.Context[State]) State { return p.spawn(c, p.alert) }

func (p program) spawn(c field.Context[State], body field.Body[int, alert]) (next State) {
	var starts []int
	if c.Senses(alarmSensor) {
		starts = []int{c.Rank()}
	}
	processes := field.Part(c, func(s State) model.Map[int, process] { return s.Processes }).In(field.Hops)
	if p.boundedWave {
		next.Processes, _ = field.SpawnBounded(processes, starts, p.maxHops, body)
	} else {
		next.Processes, _ = field.Spawn(processes, starts, body)
	}
	return next
}

// alert is the body of one process.
func (p program) alert(key int, c field.Context[alert]) (alert, field.Status) {
	origin := c.Rank() == key
	source := origin && (!p.sourceNeedsAlarm || c.Senses(alarmSensor))
	d, parent := field.Gradient(c, func(a alert) model.Distance { return a.Hops }, source, model.Infinite)
	a := alert{Hops: d}
	if p.counts {
		a.Parent = parent
		a.Count = field.Count(c, func(a alert) (model.UID, int) { return a.Parent, a.Count })
		a.Total = field.Broadcast(c, func(a alert) int { return a.Total }, parent, a.Count)
	}
	return a, field.Decide(origin && c.Senses(clearSensor), d <= hops(p.maxHops), d <= hops(p.emitHops))
}
