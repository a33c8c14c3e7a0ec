package alertbubble

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/properties"
)

type world = properties.World[State]

func whole(s State) State { return s }

// alarms returns the position of each origin that senses an alarm, by the key of its process.
func alarms(w world, sensing func(string) []int) map[int]int {
	uids := w.Instance().UIDs
	ranked := slices.Sorted(slices.Values(uids))
	origins := map[int]int{}
	for _, position := range sensing(alarmSensor) {
		below, _ := slices.BinarySearch(ranked, uids[position])
		origins[below+1] = position
	}
	return origins
}

var someAlarm = properties.NodesAndSensors(func(State) bool { return true },
	func(_ properties.World[bool], sensing func(string) []int) error {
		if sensing(alarmSensor) == nil {
			return errors.New("no origin senses an alarm")
		}
		return nil
	})

// inEachBubble claims that check accepts each node's part in each process whose alarm lasts. The ball holds the routes
// to the nodes within max-hops of the origin.
func (p program) inEachBubble(
	name string, check func(own process, position int, ball map[int]properties.Route) string,
) properties.Property {
	return properties.AtEnd(name, properties.NodesAndSensors(whole, func(w world, sensing func(string) []int) error {
		origins := alarms(w, sensing)
		for key := 1; key <= p.origins; key++ {
			origin, lasts := origins[key]
			if !lasts {
				continue
			}
			ball := w.Routes(properties.Paths{From: []int{origin}, Within: hops(p.maxHops), Hops: true})
			for position := range w.Size() {
				own, _ := w.At(position).Processes.Get(key)
				if wrong := check(own, position, ball); wrong != "" {
					return w.BlameAt(fmt.Sprintf("in process %d, %s", key, wrong), position)
				}
			}
		}
		return nil
	})).Given(someAlarm)
}

func (p program) bubbleIsBall() properties.Property {
	return p.inEachBubble("bubble-is-ball", func(own process, position int, ball map[int]properties.Route) string {
		switch route, inside := ball[position]; {
		case !inside && own.Status != field.External:
			return fmt.Sprintf("a node beyond max-hops is %s", own.Status)
		case inside && !own.Status.TakesPart():
			return fmt.Sprintf("a node within max-hops is %s", own.Status)
		case inside && own.Export.Hops != route.Distance:
			return fmt.Sprintf("a node puts the origin %s hops away, not %s", own.Export.Hops, route.Distance)
		case inside && (own.Status == field.Active) != (route.Distance <= hops(p.emitHops)):
			return fmt.Sprintf("a node %s hops from the origin is %s", route.Distance, own.Status)
		}
		return ""
	}).Stating("at a fixed point, exactly the nodes within max-hops of an alarm take part, and those within emit-hops emit")
}

func (p program) countCorrect() properties.Property {
	return p.inEachBubble("count-correct", func(own process, _ int, ball map[int]properties.Route) string {
		if own.Status.TakesPart() && own.Export.Total != len(ball) {
			return fmt.Sprintf("a node holds the total %d, not %d", own.Export.Total, len(ball))
		}
		return ""
	}).Stating("at a fixed point, each node in a bubble holds the number of nodes within max-hops of its origin")
}

// extinguished excuses a process whose clear is yet to come, since nothing forces the environment to give it.
func (p program) extinguished() properties.Property {
	return properties.EndsIn("extinguished", properties.NodesAndSensors(whole, func(w world, sensing func(string) []int) error {
		origins := alarms(w, sensing)
		for position := range w.Size() {
			for key := range w.At(position).Processes.All() {
				if _, lasts := origins[key]; !lasts || !p.pulses {
					return w.BlameAt(fmt.Sprintf("process %d lives on", key), position)
				}
			}
		}
		return nil
	})).Stating("every run reaches a fixed point, at which nothing is left of a process that has been cleared")
}
