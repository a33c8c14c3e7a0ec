package reduce

import (
	"context"
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// mayAnalysis tells what each process may yet do. It is a thread-modular over-approximation: it gives every state of a node
// every message that its links can ever carry, until nothing new appears, so it covers all runs and more.
type mayAnalysis struct {
	nodes []nodeAnalysis
	// inputs numbers each link's messages among the inputs of its receiver.
	inputs []map[kernel.Value]int
	// quiet says that some timer can wait for all channels to be empty.
	quiet bool
}

type nodeAnalysis struct {
	futures map[kernel.Value]*future
	// states and inputs are in the order found.
	states []*future
	inputs []kernel.Sent
}

// future is what a node may do in one state or in any that can follow without a fault. A node reacts to an input
// that makes it change or send.
type future struct {
	state kernel.Value
	// sendsOn holds outgoing links, reactsOn incoming ones, and reactsTo inputs.
	sendsOn, reactsOn, reactsTo big.Int
	before                      []*future
	// tried is how many of the node's inputs it has been given, or -1 before its timer and restart.
	tried int
}

// mayAnalyser computes a may-analysis on plain values, which keeps states that no run reaches out of the tables.
type mayAnalyser struct {
	*mayAnalysis
	sys   *kernel.System
	rules *lts.System
	// receivers has each link's handler, and alone each process's rules that take no message, those that reset it first.
	receivers []*lts.Handler
	alone     [][]*lts.Rule
	// calls is how many more the user's code may be given.
	calls int
	trial any
}

// analyseMay returns the may-analysis of a system, or nil if that takes more than so many calls of the user's code.
func analyseMay(ctx context.Context, sys *kernel.System, calls int) *mayAnalysis {
	rules := sys.Rules()
	f := &mayAnalyser{
		sys: sys, rules: rules, calls: calls, receivers: make([]*lts.Handler, len(rules.Links)), alone: make([][]*lts.Rule, rules.Processes),
		mayAnalysis: &mayAnalysis{nodes: make([]nodeAnalysis, rules.Processes), inputs: make([]map[kernel.Value]int, len(rules.Links))},
	}
	for _, r := range rules.Rules {
		switch h := r.Handler; {
		case h == nil || h.Wakes || r.Twin || h.Resets && !r.Optional: // These run what other rules do.
		case h.Link != lts.None:
			f.receivers[h.Link] = h
		case h.Resets:
			f.alone[h.Process] = slices.Insert(f.alone[h.Process], 0, r)
		default:
			f.alone[h.Process] = append(f.alone[h.Process], r)
		}
	}
	for position, starter := range rules.Starters {
		f.nodes[position].futures = map[kernel.Value]*future{}
		f.try(starter, nil, &lts.Input{})
	}
	// Each pass goes one step deeper. Going very deep is a sign of a collection that grows without end, and slows every call.
	const mostPasses = 128
	for left, passes := calls, 0; left != f.calls; passes++ {
		left = f.calls
		for position := range f.nodes {
			for _, state := range f.nodes[position].states {
				if f.catchUp(position, state); f.calls < 0 || f.pairs() > calls || passes == mostPasses || ctx.Err() != nil {
					return nil
				}
			}
		}
	}
	if f.calls < 0 {
		return nil
	}
	for _, node := range f.nodes {
		propagateBack(node.states)
	}
	return f.mayAnalysis
}

// pairs counts the calls that the states and inputs found so far will take, which is often known to be too many early.
func (f *mayAnalyser) pairs() (count int) {
	for i := range f.nodes {
		count += len(f.nodes[i].states) * len(f.nodes[i].inputs)
	}
	return count
}

// catchUp gives a state all that it has not been given yet.
func (f *mayAnalyser) catchUp(position int, from *future) {
	if from.tried < 0 {
		from.tried = 0
		f.tryAlone(position, from)
	}
	for node := &f.nodes[position]; from.tried < len(node.inputs) && f.calls >= 0; from.tried++ {
		input := node.inputs[from.tried]
		if f.try(f.receivers[input.Link], from, &lts.Input{Local: from.state, Messages: []lts.Value{input.Message}}) {
			from.reactsOn.SetBit(&from.reactsOn, input.Link, 1)
			from.reactsTo.SetBit(&from.reactsTo, from.tried, 1)
		}
	}
}

func (f *mayAnalyser) tryAlone(position int, from *future) {
	for _, r := range f.alone[position] {
		h, ready := r.Handler, true
		if h.Ready != nil && kernel.Guard(func() { ready = h.Ready(from.state) }) != nil || !ready {
			continue
		}
		if f.quiet = f.quiet || r.WhenQuiet; h.Resets {
			f.try(h, nil, &lts.Input{Local: from.state})
		} else {
			f.try(h, from, &lts.Input{Local: from.state})
		}
	}
}

// try records every reaction of a handler as following a state, if there is one, and reports whether the node reacts.
// A handler may well panic on a message that no run gives it. If a run does, the search will come upon that itself.
func (f *mayAnalyser) try(h *lts.Handler, from *future, in *lts.Input) (reacts bool) {
	in.Trial = &f.trial
	if kernel.Guard(func() {
		h.Run(in, func(r lts.Reaction) bool {
			if f.calls--; f.calls >= 0 && (from == nil || hasEffect(r, from.state)) {
				reacts = true
				f.record(h.Process, from, r.Local, r.Sent)
			}
			return f.calls >= 0
		})
	}) != nil {
		f.calls, reacts = f.calls-1, true
	}
	return reacts
}

func (f *mayAnalyser) record(position int, from *future, next kernel.Value, sent []kernel.Sent) {
	// The state that Start gives a node that a message wakes is never held to the bounds.
	if from != nil && firstBroken(f.sys, next) >= 0 {
		return
	}
	node := &f.nodes[position]
	to := node.futures[next]
	if to == nil {
		to = &future{state: next, tried: -1}
		node.futures[next], node.states = to, append(node.states, to)
	}
	if from != nil && from != to && (len(to.before) == 0 || to.before[len(to.before)-1] != from) {
		to.before = append(to.before, from)
	}
	for _, m := range sent {
		link := f.rules.Links[m.Link]
		if from != nil {
			from.sendsOn.SetBit(&from.sendsOn, m.Link, 1)
		}
		if f.inputs[m.Link] == nil {
			f.inputs[m.Link] = map[kernel.Value]int{}
		}
		if _, known := f.inputs[m.Link][m.Message]; !known {
			receiver := &f.nodes[link.To]
			f.inputs[m.Link][m.Message], receiver.inputs = len(receiver.inputs), append(receiver.inputs, m)
		}
	}
}

// propagateBack adds to each state's future those of the states that can follow it.
func propagateBack(states []*future) {
	var missing big.Int
	absorb := func(into, from *big.Int) bool {
		if missing.AndNot(from, into).Sign() == 0 {
			return false
		}
		into.Or(into, from)
		return true
	}
	for work := append([]*future(nil), states...); len(work) > 0; {
		later := work[len(work)-1]
		work = work[:len(work)-1]
		for _, earlier := range later.before {
			sends, reacts := absorb(&earlier.sendsOn, &later.sendsOn), absorb(&earlier.reactsTo, &later.reactsTo)
			if absorb(&earlier.reactsOn, &later.reactsOn) || sends || reacts {
				work = append(work, earlier)
			}
		}
	}
}
