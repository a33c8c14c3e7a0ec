package field

import (
	"fmt"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Status is a node's standing in a process.
type Status uint8

// The statuses.
const (
	// External takes no part, and exports nothing.
	External Status = iota
	// Active takes part and gives a result.
	Active
	// Bubble takes part and relays, but gives no result.
	Bubble
	// Terminated holds a mark that ends the process at the members next to it.
	Terminated
)

// String returns the status in lower case.
func (s Status) String() string {
	if names := []string{"external", "active", "bubble", "terminated"}; int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("status(%d)", uint8(s))
}

// TakesPart reports whether the status is Active or Bubble.
func (s Status) TakesPart() bool { return s == Active || s == Bubble }

// Decide combines the three conditions, of which the earlier prevails: whether to end the process, whether to take
// part in it, and whether to give a result.
func Decide(terminate, inBubble, emit bool) Status {
	switch {
	case terminate:
		return Terminated
	case !inBubble:
		return External
	case !emit:
		return Bubble
	default:
		return Active
	}
}

// InBubble takes part while the condition holds, and otherwise leaves.
func InBubble(inside bool) Status { return Decide(false, inside, true) }

// Leave takes this node out of the process, which goes on elsewhere.
func Leave() Status { return External }

// TerminateIf ends the process if the condition holds, and otherwise takes part.
func TerminateIf(over bool) Status { return Decide(over, true, true) }

// Terminate ends the process, by a wave of marks that starts at this node.
func Terminate() Status { return Terminated }

// EmitIf takes part, and gives a result only if the condition holds.
func EmitIf(emit bool) Status { return Decide(false, true, emit) }

// Process is what a node exports for one process that it takes part in or holds a mark of.
type Process[X comparable] struct {
	Status Status
	// Export is the body's, and is zero in a mark.
	Export X
	// Reach is how many more hops a mark of [SpawnBounded] travels.
	Reach int
	_     struct{}
}

// Body is one firing of a process at one node, among the neighbours that take part in it.
type Body[K, X comparable] func(key K, c Context[X]) (X, Status)

// Spawn runs one process for each key that the node starts or that a neighbour takes part in. It returns the node's
// next export, and the results: by key, what the body returned where the node is [Active].
//
// A member next to a mark takes a mark, and keeps it while a neighbour takes part. A newcomer ignores marks. So unless
// nodes fire in lock-step, marks can chase a process round a network for ever: see [SpawnBounded].
func Spawn[K, X comparable](
	c Context[model.Map[K, Process[X]]], starts []K, body Body[K, X],
) (next model.Map[K, Process[X]], results model.Map[K, X]) {
	return spawn(c, starts, body, wave{})
}

// SpawnBounded is [Spawn] with a wave that always dies out: a mark travels at most reach hops from the node that
// terminated, and a newcomer waits while a neighbour holds one. For the process to die too, the body must leave once
// no node starts it any more, as a bounded [Gradient] from the starting node does.
func SpawnBounded[K, X comparable](
	c Context[model.Map[K, Process[X]]], starts []K, reach int, body Body[K, X],
) (next model.Map[K, Process[X]], results model.Map[K, X]) {
	return spawn(c, starts, body, wave{bounded: true, reach: max(0, reach)})
}

type wave struct {
	bounded bool
	reach   int
}

func spawn[K, X comparable](
	c Context[model.Map[K, Process[X]]], starts []K, body Body[K, X], w wave,
) (next model.Map[K, Process[X]], results model.Map[K, X]) {
	keys := slices.Clone(starts)
	known := func(processes model.Map[K, Process[X]]) {
		for key := range processes.All() {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	known(c.Self)
	for _, j := range c.Neighbours {
		known(j.Export)
	}
	for _, key := range keys {
		one := Among(c, func(processes model.Map[K, Process[X]]) (Process[X], bool) { return processes.Get(key) })
		process := fireProcess(one, slices.Contains(starts, key), w, func(c Context[X]) (X, Status) { return body(key, c) })
		if process.Status != External {
			next = next.With(key, process)
		}
		if process.Status == Active {
			results = results.With(key, process.Export)
		}
	}
	return next, results
}

func fireProcess[X comparable](c Context[Process[X]], starts bool, w wave, body func(Context[X]) (X, Status)) Process[X] {
	members := Among(c, func(p Process[X]) (X, bool) { return p.Export, p.Status.TakesPart() })
	member, invited := starts || !members.Fresh, len(members.Neighbours) > 0
	marked, reach := false, 0
	for _, j := range c.Neighbours {
		if j.Export.Status == Terminated && (!w.bounded || j.Export.Reach > 0) {
			marked, reach = true, max(reach, j.Export.Reach-1)
		}
	}
	switch {
	case c.Self.Status == Terminated && invited && (!w.bounded || c.Self.Reach > 0):
		return c.Self
	case c.Self.Status == Terminated, !member && (!invited || marked && w.bounded):
		return Process[X]{}
	case member && marked:
		return Process[X]{Status: Terminated, Reach: reach}
	}
	switch export, status := body(members); status {
	case Terminated:
		return Process[X]{Status: Terminated, Reach: w.reach}
	case Active, Bubble:
		return Process[X]{Status: status, Export: export}
	default:
		return Process[X]{}
	}
}
