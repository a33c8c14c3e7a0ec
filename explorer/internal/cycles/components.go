package cycles

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/recount-checker/recount/model"
)

// loopRule says which loops count.
type loopRule struct {
	// within holds every state of the loop, and marked at least one.
	within, marked func(uint32) bool
	fairness       model.Fairness
	// closed asks that no outcome of the loop's actions leaves its states.
	closed bool
	// unprompted leaves out the acts of the environment.
	unprompted bool
}

// permits reports whether a loop among the states inside may take an edge.
func (g *graph) permits(rule *loopRule, edge uint32, inside func(uint32) bool) bool {
	if to := g.to.at(edge); to == nowhere || !inside(to) {
		return false
	}
	step := g.label(edge)
	if step.idle || rule.unprompted && step.task == noTask {
		return false
	}
	if rule.closed && step.flips {
		for other, hi := g.outcomes(edge); other < hi; other++ {
			if to := g.to.at(other); to == nowhere || !inside(to) {
				return false
			}
		}
	}
	return true
}

// A state's number in a splitter is 0 before its visit, its place on the stack from 1 during it, and then at least
// firstHome.
const (
	firstHome = 1 << 31
	homeless  = math.MaxUint32
)

// splitter finds strongly connected components by Tarjan's algorithm, without recursion.
type splitter struct {
	*graph
	rule   *loopRule
	number []uint32
	inSet  stateSet
	stack  []uint32
	calls  []call
}

type call struct{ state, edge, low uint32 }

// split emits the components among the states of inSet, each after all that it reaches. Emit must give every member a
// number of at least firstHome.
func (s *splitter) split(ctx context.Context, roots iter.Seq[uint32], emit func(members []uint32)) {
	inside := s.inSet.has
	visits := 0
	for root := range roots {
		if s.number[root] == 0 {
			s.enter(root)
		}
		for len(s.calls) > 0 {
			if visits++; visits%(1<<16) == 0 && ctx.Err() != nil {
				s.calls, s.stack = s.calls[:0], s.stack[:0]
				return
			}
			if next := s.advance(inside); next != nowhere {
				s.enter(next)
			} else {
				s.leave(emit)
			}
		}
	}
}

func (s *splitter) enter(state uint32) {
	s.stack = append(s.stack, state)
	s.number[state] = uint32(len(s.stack))
	edge, _ := s.edges(state)
	s.calls = append(s.calls, call{state, edge, s.number[state]})
}

// advance returns the next state that the innermost call has yet to visit, or nowhere.
func (s *splitter) advance(inside func(uint32) bool) uint32 {
	top := &s.calls[len(s.calls)-1]
	for _, hi := s.edges(top.state); top.edge < hi; top.edge++ {
		if to := s.to.at(top.edge); to != top.state && s.permits(s.rule, top.edge, inside) {
			if s.number[to] == 0 {
				return to
			}
			top.low = min(top.low, s.number[to])
		}
	}
	return nowhere
}

func (s *splitter) leave(emit func(members []uint32)) {
	done := s.calls[len(s.calls)-1]
	s.calls = s.calls[:len(s.calls)-1]
	if place := s.number[done.state]; done.low == place {
		emit(s.stack[place-1:])
		s.stack = s.stack[:place-1]
		return
	}
	caller := &s.calls[len(s.calls)-1]
	caller.low = min(caller.low, done.low)
}

func (s *splitter) renumber(members []uint32, number uint32) {
	for _, state := range members {
		s.number[state] = number
	}
}

// newSplitter prepares to split all the states within a rule, which it also returns.
func newSplitter(g *graph, rule *loopRule) (*splitter, iter.Seq[uint32]) {
	s := &splitter{graph: g, rule: rule, number: make([]uint32, g.states()), inSet: make(stateSet, g.states()/64+1)}
	for state := range g.states() {
		if rule.within(state) {
			s.inSet.add(state)
		}
	}
	return s, func(yield func(uint32) bool) {
		for state := range g.states() {
			if s.inSet.has(state) && !yield(state) {
				return
			}
		}
	}
}

// homes labels the states that lie on a loop that the rule accepts. Those with one label make up a largest set that
// such a loop can tour.
type homes []uint32

func (h homes) has(state uint32) bool { return h[state] >= firstHome && h[state] != homeless }

// sifter narrows components down to homes.
type sifter struct {
	*splitter
	nextHome uint32
	// whole is the size of the set being split, and pending the sets to be split again.
	whole   int
	pending [][]uint32
	tasks   []taskUse
	seen    []int32
}

// taskUse is how one component treats one task.
type taskUse struct {
	enabledIn int
	last      uint32
	taken     bool
}

// findHomes returns nil if the rule accepts no loop.
func (g *graph) findHomes(ctx context.Context, rule *loopRule) homes {
	split, all := newSplitter(g, rule)
	s := &sifter{splitter: split, nextHome: firstHome, whole: math.MaxInt, tasks: make([]taskUse, g.tasks)}
	s.split(ctx, all, s.sift)
	clear(s.inSet)
	for len(s.pending) > 0 && ctx.Err() == nil {
		set := s.pending[len(s.pending)-1]
		s.pending, s.whole = s.pending[:len(s.pending)-1], len(set)
		s.renumber(set, 0)
		for _, state := range set {
			s.inSet.add(state)
		}
		s.split(ctx, slices.Values(set), s.sift)
		for _, state := range set {
			s.inSet.remove(state)
		}
	}
	if s.nextHome == firstHome || ctx.Err() != nil {
		return nil
	}
	return s.number
}

// sift makes a component a home, drops it, or queues the part of it that may yet hold one.
func (s *sifter) sift(members []uint32) {
	s.renumber(members, s.nextHome)
	if !slices.ContainsFunc(members, s.rule.marked) {
		s.renumber(members, homeless)
		return
	}
	loops, leaks := s.survey(members)
	var retry []uint32
	switch {
	case !loops:
	case leaks && len(members) < s.whole:
		// Some of the edges that hold it together belong to actions that can leave it.
		retry = slices.Clone(members)
	case !slices.ContainsFunc(s.seen, func(task int32) bool { return s.starves(task, len(members)) }):
		s.nextHome++
		return
	case s.rule.fairness == model.StrongFairness:
		retry = slices.DeleteFunc(slices.Clone(members), s.enablesStarved)
	}
	if len(retry) > 0 {
		s.pending = append(s.pending, retry)
	}
	s.renumber(members, homeless)
}

// survey records the tasks that a component enables and takes. It reports whether the component has an edge that a
// loop may take, and whether it has an inner edge that a closed loop may not.
func (s *sifter) survey(members []uint32) (loops, leaks bool) {
	for _, task := range s.seen {
		s.tasks[task] = taskUse{}
	}
	s.seen = s.seen[:0]
	inside := func(state uint32) bool { return s.number[state] == s.nextHome }
	if len(members) == 1 {
		inside = func(state uint32) bool { return state == members[0] }
	}
	for _, state := range members {
		for edge, hi := s.edges(state); edge < hi; edge++ {
			permitted := s.permits(s.rule, edge, inside)
			loops = loops || permitted
			leaks = leaks || s.rule.closed && !permitted && s.to.at(edge) != nowhere && inside(s.to.at(edge))
			task := s.label(edge).task
			if task == noTask {
				continue
			}
			use := &s.tasks[task]
			if use.enabledIn == 0 {
				s.seen = append(s.seen, task)
			}
			if use.enabledIn == 0 || use.last != state {
				use.enabledIn, use.last = use.enabledIn+1, state
			}
			use.taken = use.taken || permitted
		}
	}
	return loops, leaks
}

// starves reports whether even a tour of the whole component just surveyed is unfair to a task.
func (s *sifter) starves(task int32, size int) bool {
	use := s.tasks[task]
	return !use.taken && (s.rule.fairness == model.StrongFairness ||
		s.rule.fairness == model.WeakFairness && use.enabledIn == size)
}

func (s *sifter) enablesStarved(state uint32) bool {
	for edge, hi := s.edges(state); edge < hi; edge++ {
		if task := s.label(edge).task; task != noTask && !s.tasks[task].taken {
			return true
		}
	}
	return false
}
