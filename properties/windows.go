package properties

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
)

// windows groups the nodes whose windows are order-equivalent. A node's window is the part of the network from which
// news can reach it over a given number of links.
type windows struct {
	instance *model.Instance
	// inputs tells nodes apart by all that they know at the start, but for UIDs.
	inputs *topology.Views
	radius int
	// classes leaves out a node that is alone in its class, as it will be at every larger radius.
	classes [][]int
	ranks   []renaming // By node.
	// visit is scratch space: each node's number within the window being walked, from 1.
	visit []int
}

func newWindows(instance *model.Instance, knows model.Knowledge) *windows {
	n := instance.Network.Size()
	w := &windows{
		instance: instance, inputs: topology.NewViews(*instance, knows&^(model.KnowsUID|model.KnowsNeighbourUIDs)),
		radius: -1, ranks: make([]renaming, n), visit: make([]int, n),
	}
	w.classes = w.inputs.Classes()
	w.widen()
	if knows.Has(model.KnowsNeighbourUIDs) {
		w.widen()
	}
	return w
}

func (w *windows) widen() {
	if w.radius == len(w.visit) {
		return // Every window is already the whole network.
	}
	w.radius++
	var classes [][]int
	for _, class := range w.classes {
		var parts [][]int
		numbers := map[string]int{}
		for _, node := range class {
			pattern := w.pattern(node)
			if _, known := numbers[pattern]; !known {
				numbers[pattern], parts = len(parts), append(parts, nil)
			}
			parts[numbers[pattern]] = append(parts[numbers[pattern]], node)
		}
		for _, part := range parts {
			if len(part) > 1 {
				classes = append(classes, part)
			}
		}
	}
	w.classes = classes
}

// pattern describes a node's window with ranks in the place of UIDs, and keeps those ranks. Ports fix the order of
// the walk, so equivalent windows give equal descriptions.
func (w *windows) pattern(centre int) string {
	net := w.instance.Network
	var pattern []byte
	add := func(number int) { pattern = binary.AppendUvarint(pattern, uint64(number)) }
	members := []int{centre}
	w.visit[centre] = 1
	for distance, done := 0, 0; distance < w.radius; distance++ {
		for edge := len(members); done < edge; done++ {
			for _, index := range net.In(members[done]) {
				link := net.Link(index)
				if w.visit[link.From] == 0 {
					members = append(members, link.From)
					w.visit[link.From] = len(members)
				}
				add(w.visit[link.From])
				add(int(link.FromPort))
			}
			add(0)
		}
	}
	uids := make([]model.UID, len(members))
	for i, member := range members {
		uids[i], w.visit[member] = w.instance.UIDs[member], 0
	}
	// Ranks stand far from any constant that an algorithm might hold.
	const base = math.MinInt / 2
	w.ranks[centre] = newRenaming(uids, func(rank model.UID) model.UID { return base + rank })
	for i, member := range members {
		add(w.inputs.Class(member))
		add(int(w.ranks[centre].of(uids[i]) - base))
	}
	return string(pattern)
}

// compareWindows returns the first step at which nodes with order-equivalent windows do not have corresponding states.
func compareWindows(sys *kernel.System, run kernel.Run) *judge.Violation {
	w := newWindows(sys.Instance(), sys.Program().Signature().Knows)
	for round, step := range run.Steps {
		if len(step.Coins) > 0 || step.Action.Faults() > 0 {
			break
		}
		if len(step.Sent) > 0 {
			w.widen()
		}
		ranked := func(node int) kernel.Value { return w.ranks[node].within(step.State.Nodes[node]) }
		for _, class := range w.classes {
			if pair := firstUnlike(class, ranked); pair != nil {
				return &judge.Violation{Step: round, Nodes: pair, Message: fmt.Sprintf(
					"nodes whose UIDs within distance %d are in the same order have states that do not correspond",
					w.radius)}
			}
		}
	}
	return nil
}
