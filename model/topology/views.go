package topology

import (
	"encoding/binary"

	"github.com/recount-checker/recount/model"
)

// Views sorts the nodes of an instance into classes that cannot yet be told apart. After r calls of [Views.Deepen],
// the nodes of one class have equal states in round r of every deterministic synchronous algorithm (Angluin).
type Views struct {
	network *model.Network
	class   []int
	count   int
}

// NewViews groups nodes by what they know at the start: their numbers of ports, and whichever of the UIDs, weights,
// orientation and root the knowledge includes. Addresses are left out, as they are not meant to tell nodes apart.
func NewViews(instance model.Instance, knows model.Knowledge) *Views {
	net := instance.Network
	v := &Views{network: net}
	v.split(func(key []byte, node int) []byte {
		key = appendInts(key, len(net.Out(node)), len(net.In(node)))
		if knows.Has(model.KnowsUID) {
			key = appendInts(key, int(instance.UIDs[node]))
		}
		if knows.Has(model.KnowsOrientation) && net.IsRing() {
			key = appendInts(key, int(net.Layout().Clockwise[node]))
		}
		for _, link := range net.In(node) {
			if knows.Has(model.KnowsWeights) {
				key = binary.AppendVarint(key, int64(net.Link(link).Weight))
			}
			if knows.Has(model.KnowsNeighbourUIDs) {
				key = appendInts(key, int(instance.UIDs[net.Link(link).From]))
			}
		}
		return key
	})
	if knows.Has(model.KnowsRoot) {
		v.Distinguish(instance.Root)
	}
	return v
}

func appendInts(key []byte, numbers ...int) []byte {
	for _, number := range numbers {
		key = binary.AppendVarint(key, int64(number))
	}
	return key
}

// split makes a class of the nodes with each key.
func (v *Views) split(appendKey func(key []byte, node int) []byte) {
	class, numbers := make([]int, v.network.Size()), map[string]int{}
	var key []byte
	for node := range class {
		key = appendKey(key[:0], node)
		number, known := numbers[string(key)]
		if !known {
			number = len(numbers)
			numbers[string(key)] = number
		}
		class[node] = number
	}
	v.class, v.count = class, len(numbers)
}

// Deepen lets one round pass, in which each node learns, port by port, the class of the sender and the port that it
// sent on. It reports whether a class split. If none did, none ever will.
func (v *Views) Deepen() bool {
	before := v.count
	if before == len(v.class) {
		return false
	}
	v.split(func(key []byte, node int) []byte {
		key = appendInts(key, v.class[node])
		for _, index := range v.network.In(node) {
			link := v.network.Link(index)
			key = appendInts(key, v.class[link.From], int(link.FromPort))
		}
		return key
	})
	return v.count > before
}

// Distinguish puts a node in a class of its own, as when a fault has struck it alone.
func (v *Views) Distinguish(node int) {
	v.split(func(key []byte, other int) []byte {
		if other == node {
			return key
		}
		return appendInts(key, v.class[other])
	})
}

// Class returns the number of a node's class. Classes count from 0, in the order of their first nodes.
func (v *Views) Class(node int) int { return v.class[node] }

// Count returns the number of classes.
func (v *Views) Count() int { return v.count }

// Classes returns the positions in each class.
func (v *Views) Classes() [][]int {
	classes := make([][]int, v.count)
	for node, class := range v.class {
		classes[class] = append(classes[class], node)
	}
	return classes
}
