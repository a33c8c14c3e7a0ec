package properties

import (
	"maps"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Settles claims that every fair run of a field program reaches a fixed point. A fixed point is an end, so [AtEnd]
// says what holds there.
func Settles() Property {
	return Termination().Named("settles").Stating("every run reaches a fixed point")
}

// SelfStabilizing claims that from every start state, every fair run of a field program reaches a fixed point at which
// the conditions of the given [AtEnd], [EndsIn], [EventuallyAlways] and [AlwaysEventually] properties hold. Given only
// the last two kinds, as for a token ring, it claims them and no fixed point. It is vacuous if some [Property.Given] is
// met at no fixed point. Under any name, it is judged with start=any only, and by default under both schedulers.
func SelfStabilizing(legitimate ...Property) Property {
	parts := make([]judge.Claim, len(legitimate))
	for i, part := range legitimate {
		parts[i] = part.claim
	}
	return Property{claim: judge.SelfStabilization("self-stabilizing", parts)}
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
