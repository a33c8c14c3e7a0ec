package dijkstraring

import (
	"errors"
	"fmt"

	"github.com/recount-checker/recount/properties"
)

func whole(s State) State { return s }

func states(w properties.World[State]) []State {
	ring := make([]State, w.Size())
	for position := range ring {
		ring[position] = w.At(position)
	}
	return ring
}

func predecessor(ring []State, position int) State { return ring[(position+len(ring)-1)%len(ring)] }

func privileges(ring []State) (holders []int) {
	for position, own := range ring {
		if privileged(own, predecessor(ring, position)) {
			holders = append(holders, position)
		}
	}
	return holders
}

var legitimate = properties.Nodes(whole, func(w properties.World[State]) error {
	if holders := privileges(states(w)); len(holders) != 1 {
		return w.BlameAt(fmt.Sprintf("%d nodes have the privilege", len(holders)), holders...)
	}
	return nil
})

var stabilizes = properties.EventuallyAlways("self-stabilizing", legitimate).
	Stating("from every state, every fair run comes to have exactly one privilege for good")

var circulates = properties.AlwaysEventually("token-returns", properties.Nodes(whole, func(w properties.World[State]) error {
	ring := states(w)
	for _, holder := range privileges(ring) {
		if ring[holder].Root {
			return nil
		}
	}
	return errors.New("the node with the least UID lacks the privilege")
})).Stating("in every fair run, the privilege comes back to the node with the least UID again and again")

// closure tries each node's move. It also demands that only the privileged node moves, and so covers lock-step.
func (p program) closure() properties.Property {
	return properties.Invariant("closure", properties.Nodes(whole, func(w properties.World[State]) error {
		ring := states(w)
		for position, own := range ring {
			before := predecessor(ring, position)
			ring[position].Value = p.move(own, before, p.states(len(ring)))
			if ring[position] != own && (!privileged(own, before) || len(privileges(ring)) != 1) {
				return w.BlameAt("a node can move without the privilege, or so as to leave other than one", position)
			}
			ring[position] = own
		}
		return nil
	})).Given(legitimate).Stating("in a legitimate state only the privileged node can move, and the next state is legitimate")
}
