package properties

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// linearizations is the observer's state: for each object, the ways to linearize the history so far. It keeps of each
// way only what bears on the future, so that different histories merge. An operation takes effect as late as it can,
// when it or another returns (just-in-time linearization, Lowe, 2017).
type linearizations struct {
	Objects  []linearObject
	Returned bool
	failure
}

type linearObject struct {
	// Key is the least input so far, and stands for its part of the model's partition.
	Key     kernel.Frozen
	Pending []pendingCall
	Ways    []linearization
}

type pendingCall struct {
	// Node is -1 once its client has restarted and called again, after which it never returns.
	Node      int
	Input     kernel.Frozen
	Restarted bool
}

type linearization struct {
	State kernel.Frozen
	// Effects is by pending call, and zero for one that has not taken effect.
	Effects []transition
}

type transition struct{ Before, After kernel.Frozen }

func (o sequentialObject) observe(l *linearizations, step *kernel.Observed) {
	if object, i := l.pending(step.Action.Node); object != nil && step.Action.Restarts() {
		object.Pending[i].Restarted = true
	}
	for _, emitted := range step.Emitted {
		call, calls := kernel.Open[model.Call](emitted.Event)
		ended, returns := kernel.Open[model.Return](emitted.Event)
		if l.Failed || !calls && !returns {
			continue
		}
		step.Single(emitted.Process, emitted.Event)
		object, i := l.pending(emitted.Process)
		client := step.System.Instance().Label(emitted.Process)
		switch {
		case calls && object != nil && !object.Pending[i].Restarted:
			panic(&kernel.ModelError{Cause: fmt.Sprintf("node %s emits a Call before the Return of its last one", client)})
		case calls && object != nil:
			object.Pending[i].Node = -1
			fallthrough
		case calls:
			o.call(l, pendingCall{Node: emitted.Process, Input: kernel.Freeze(call.Input)})
		case object == nil:
			panic(&kernel.ModelError{Cause: fmt.Sprintf("node %s emits a Return without a Call", client)})
		case o.finish(object, i, kernel.Freeze(ended.Output)):
			l.Returned = true
		default:
			*l = linearizations{Returned: true, failure: failure{
				Failed: true, Message: "no order of the operations explains what the last one returned", Nodes: []int{emitted.Process},
			}}
		}
	}
}

func (l *linearizations) pending(node int) (*linearObject, int) {
	for i := range l.Objects {
		if at := slices.IndexFunc(l.Objects[i].Pending, func(call pendingCall) bool { return call.Node == node }); at >= 0 && node >= 0 {
			return &l.Objects[i], at
		}
	}
	return nil, 0
}

func (o sequentialObject) call(l *linearizations, call pendingCall) {
	i := slices.IndexFunc(l.Objects, func(object linearObject) bool { return o.together(object.Key, call.Input) })
	if i < 0 {
		i, l.Objects = len(l.Objects), append(l.Objects, linearObject{Ways: []linearization{{State: kernel.Freeze(o.Init())}}})
	}
	object := &l.Objects[i]
	if partitioned := o.Partition != nil || o.PartitionEvent != nil; partitioned &&
		(object.Key == kernel.Frozen{} || kernel.Compare(call.Input, object.Key) < 0) {
		object.Key = call.Input
	}
	at := len(object.Pending)
	for at > 0 && cmp.Less(call.Node, object.Pending[at-1].Node) {
		at--
	}
	object.Pending = slices.Insert(object.Pending, at, call)
	for w := range object.Ways {
		object.Ways[w].Effects = slices.Insert(object.Ways[w].Effects, at, transition{})
	}
	slices.SortFunc(l.Objects, func(a, b linearObject) int { return kernel.Compare(a.Key, b.Key) })
}

// finish keeps the ways in which a pending call returns an output, and reports whether there are any.
func (o sequentialObject) finish(object *linearObject, index int, output kernel.Frozen) bool {
	seen, kept := map[kernel.Frozen]bool{}, map[kernel.Frozen]linearization{}
	effects := map[transition][]kernel.Frozen{}
	keep := func(state kernel.Frozen, way linearization) {
		way = linearization{state, slices.Delete(slices.Clone(way.Effects), index, index+1)}
		kept[kernel.Freeze(way)] = way
	}
	for work := slices.Clone(object.Ways); len(work) > 0; work = work[1:] {
		way, input := work[0], object.Pending[index].Input
		if effect := way.Effects[index]; effect != (transition{}) {
			if legal, after := o.step(effect.Before, input, output.Thaw()); legal && o.equal(after, effect.After) {
				keep(way.State, way)
			}
			continue
		}
		if legal, after := o.step(way.State, input, output.Thaw()); legal {
			keep(after, way)
		}
		for i, other := range object.Pending {
			key := transition{way.State, other.Input}
			if i == index || way.Effects[i] != (transition{}) {
				continue
			} else if effects[key] == nil {
				effects[key] = o.guess(way.State, other.Input, []kernel.Frozen{output}, false).states
			}
			for _, after := range effects[key] {
				next := linearization{after, slices.Clone(way.Effects)}
				if next.Effects[i] = (transition{way.State, after}); !seen[kernel.Freeze(next)] {
					seen[kernel.Freeze(next)], work = true, append(work, next)
				}
			}
		}
	}
	object.Pending, object.Ways = slices.Delete(object.Pending, index, index+1), nil
	for _, key := range slices.SortedFunc(maps.Keys(kept), func(a, b kernel.Frozen) int { return kernel.Compare(a, b) }) {
		object.Ways = append(object.Ways, kept[key])
	}
	return object.Ways != nil
}
