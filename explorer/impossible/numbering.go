package impossible

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// maxNumberingWork limits the links visited in looking for one network's symmetric numbering.
const maxNumberingWork = 20_000_000

// adversary numbers the ports of one network so that every node has a twin, if that can be done. An algorithm does not
// choose its ports, so one such numbering makes election impossible.
type adversary struct {
	ctx      context.Context
	instance model.Instance
	knows    model.Knowledge
	work     int
}

// hardest returns the network under a symmetric numbering if it has one, and otherwise as it is.
func hardest(ctx context.Context, instance model.Instance, knows model.Knowledge) (*model.Network, error) {
	a := &adversary{ctx: ctx, instance: instance, knows: knows}
	if a.isSymmetric(instance.Network) {
		return instance.Network, ctx.Err()
	}
	found := a.search()
	switch {
	case found != nil:
		return found, nil
	case a.work > maxNumberingWork:
		return nil, fmt.Errorf("n=%d is %w: a network has too many port numberings that might be symmetric; keep the ports fixed",
			len(instance.UIDs), ErrTooLarge)
	}
	return instance.Network, ctx.Err()
}

// spend counts a pass over the network, and reports whether the search may go on.
func (a *adversary) spend() bool {
	a.work += 1 + len(a.instance.Network.Links())
	return a.work <= maxNumberingWork && a.ctx.Err() == nil
}

func (a *adversary) isSymmetric(net *model.Network) bool {
	instance := a.instance
	instance.Network = net
	return !slices.ContainsFunc(stableClasses(a.ctx, instance, a.knows), isAlone)
}

func (a *adversary) weight(link int) model.Distance {
	if a.knows.Has(model.KnowsWeights) {
		return a.instance.Network.Link(link).Weight
	}
	return model.Unit
}

func (a *adversary) search() *model.Network {
	net, views := a.instance.Network, topology.NewViews(a.instance, a.knows&^model.KnowsWeights)
	colours := make([]int, net.Size())
	for node := range colours {
		colours[node] = views.Class(node)
	}
	classes := a.refine(colours)
	switch {
	case slices.ContainsFunc(classes, isAlone):
		return nil
	case topology.Graphs.Admits(net) != nil:
		return a.tryEach()
	}
	// In a connected undirected graph, all classes of twins have one size.
	for size := len(classes[0]); size > 1; size-- {
		if found := a.partition(colours, classes, size); found != nil {
			return found
		}
	}
	return nil
}

// tryEach goes through the numberings one by one.
func (a *adversary) tryEach() *model.Network {
	net := a.instance.Network
	all, err := topology.Selection{Networks: []*model.Network{net}, Ports: topology.AllPorts}.
		Space(topology.Digraphs, model.KnowsNothing, net.Size())
	if err != nil {
		a.work = math.MaxInt
		return nil
	}
	for _, numbered := range all.Range(0, math.MaxUint64) {
		if !a.spend() {
			break
		}
		if a.isSymmetric(numbered.Network) {
			return numbered.Network
		}
	}
	return nil
}

// refine splits colours until the nodes of each hear from equally many of every colour, over links of every weight.
// That is what they can tell under any numbering. It returns the nodes by colour.
func (a *adversary) refine(colours []int) (classes [][]int) {
	net := a.instance.Network
	for before := -1; len(classes) != before; {
		before, classes = len(classes), nil
		numbers, next := map[string]int{}, make([]int, len(colours))
		for node := range colours {
			var heard []string
			for _, link := range net.In(node) {
				heard = append(heard, fmt.Sprint(colours[net.Link(link).From], ":", int64(a.weight(link))))
			}
			slices.Sort(heard)
			key := fmt.Sprint(colours[node], heard)
			if _, known := numbers[key]; !known {
				numbers[key], classes = len(classes), append(classes, nil)
			}
			next[node] = numbers[key]
			classes[next[node]] = append(classes[next[node]], node)
		}
		if copy(colours, next); !a.spend() {
			break
		}
	}
	return classes
}

// partition splits the classes further, into ones of the given size that refine leaves whole, and numbers the ports to
// match. Every symmetric numbering has such classes (Yamashita and Kameda).
func (a *adversary) partition(colours []int, classes [][]int, size int) *model.Network {
	if slices.ContainsFunc(classes, func(class []int) bool { return len(class)%size != 0 }) || !a.spend() {
		return nil
	}
	large := slices.IndexFunc(classes, func(class []int) bool { return len(class) > size })
	if large < 0 {
		return a.number(colours)
	}
	first, others := classes[large][0], classes[large][1:]
	twins := make([]int, size-1)
	for i := range twins {
		twins[i] = i
	}
	for ; twins != nil && a.spend(); twins = nextChoice(twins, len(others)) {
		finer := slices.Clone(colours)
		finer[first] = len(classes)
		for _, twin := range twins {
			finer[others[twin]] = len(classes)
		}
		if found := a.partition(finer, a.refine(finer), size); found != nil {
			return found
		}
	}
	return nil
}

// nextChoice steps ascending numbers below n to the next such set, or returns nil after the last.
func nextChoice(chosen []int, n int) []int {
	for i := len(chosen) - 1; i >= 0; i-- {
		if chosen[i] < n-len(chosen)+i {
			for chosen[i]++; i+1 < len(chosen); i++ {
				chosen[i+1] = chosen[i] + 1
			}
			return chosen
		}
	}
	return nil
}
