package properties

import (
	"maps"
	"strings"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Settles claims that every fair run of a field program reaches a fixed point. A fixed point is an end, so [AtEnd]
// says what holds there.
func Settles() Property {
	return Termination().Named("settles").Stating("every run reaches a fixed point")
}

// SelfStabilizing claims that every fair run of a field program reaches a fixed point at which the conditions of
// the given [AtEnd] and [EndsIn] properties hold. spec.Field judges it from arbitrary start states only.
func SelfStabilizing(legitimate ...Property) Property {
	all := &judge.Condition{View: func(state kernel.Value) kernel.Value { return state }}
	p := EndsIn("self-stabilizing", Condition{erased: all})
	var names []string
	for _, part := range legitimate {
		if part.claim.Kind != judge.End && part.claim.Temporal != judge.Terminates || part.claim.Condition == nil {
			return p.refuse("%s is not an end condition", part.claim.Name)
		}
		for _, c := range []*judge.Condition{part.claim.Condition, part.claim.Premise} {
			if c != nil && c.State != nil {
				all.State = c.State
			}
			if c != nil && c.Shared != nil {
				all.Shared = c.Shared
			}
		}
		names = append(names, part.claim.Name)
	}
	all.Check = func(scene *judge.Scene) error {
		for _, part := range legitimate {
			if part.claim.Premise != nil && checkWithin(scene, part.claim.Premise) != nil {
				continue
			}
			if failure := checkWithin(scene, part.claim.Condition); failure != nil {
				return failure
			}
		}
		return nil
	}
	statement := "from every state, every run reaches a fixed point"
	if names != nil {
		statement += " with " + strings.Join(names, ", ")
	}
	return p.Stating(statement)
}

// checkWithin asks a condition about a scene whose views are whole states.
func checkWithin(whole *judge.Scene, c *judge.Condition) error {
	scene := *whole
	scene.Views = make([]kernel.Value, len(whole.Views))
	for position, state := range whole.Views {
		scene.Views[position] = c.View(state)
	}
	failure := c.Check(&scene)
	whole.Reads |= scene.Reads
	return failure
}

// NodesAndSensors is [Nodes] for a check of a field program that also reads the sensors. Sensing lists the positions
// at which a sensor is on.
func NodesAndSensors[X, V comparable](view func(X) V, check func(w World[V], sensing func(sensor string) []int) error) Condition {
	return NodesAndShared(view, func(w World[V], environment kernel.Environment) error {
		return check(w, func(sensor string) (positions []int) {
			readings := maps.Collect(environment.Sensors.All())
			for position, uid := range w.instance().UIDs {
				if readings[uid].On.Has(sensor) {
					positions = append(positions, position)
				}
			}
			return positions
		})
	})
}
