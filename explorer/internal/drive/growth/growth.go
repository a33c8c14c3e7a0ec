// Package growth explains why a search did not finish, by finding a run in which some value keeps growing.
//
// An infinite state graph has arbitrarily long runs without a repeated state (König's lemma), and a depth-first search
// finds one. A quantity that breaks its own record all along that run is the suspect. A best-first search then looks for
// a short run that takes it as high. This is evidence and no proof, since a bound may lie further out.
package growth

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
)

const (
	// budget is how many states may be made in all, and widest how many from one state.
	budget, widest = 150_000, 64
	mostNodes      = 64
	// shownRecords is how many of the quantity's records the reported run holds.
	shownRecords = 8
)

// Witness is a run in which a quantity grows.
type Witness struct {
	System *kernel.System
	Run    kernel.Run
	// Quantity names it for people, and Field is its path within a state or message, if it has one.
	Quantity, Field string
	// Values are its records in the run, and Reached is the greatest that was seen in a longer one.
	Values  []float64
	Reached float64
}

// Find returns a witness on the first of the systems that gives one, or nil. It gives up when the context is done.
func Find(ctx context.Context, systems iter.Seq[*kernel.System]) *Witness {
	f := &finder{ctx: ctx, left: budget, random: rand.New(rand.NewPCG(1, 1))}
	for f.sys = range systems {
		if f.left <= 0 || ctx.Err() != nil || len(f.sys.Instance().UIDs) > mostNodes {
			break
		}
		if w := f.witness(); w != nil {
			return w
		}
	}
	return nil
}

type finder struct {
	ctx    context.Context
	sys    *kernel.System
	left   int
	random *rand.Rand
}

func (f *finder) witness() *Witness {
	n := len(f.sys.Instance().UIDs)
	horizon, convincing := 400+50*n, 16+n
	// A dive can lose its way in a large dead end, so it starts afresh with ever more patience.
	for patience := 64; f.left > 0 && f.ctx.Err() == nil; patience += patience / 2 {
		long, exhausted := f.search(patience, func(s *visit) int { return s.depth }, horizon)
		if exhausted {
			break
		}
		if s := fastest(f.sys, long); len(s.records) >= convincing {
			return f.shorten(long, s, convincing)
		}
	}
	return nil
}

func (f *finder) shorten(long []kernel.Step, s suspect, convincing int) *Witness {
	const patience = 2000
	f.left = max(f.left, budget/10)
	reached, goal := s.records[len(s.records)-1].value, s.records[convincing-1].value
	height := func(at *visit) (height int) {
		value := measure(f.sys, at.State)[s.quantity]
		for height < convincing && s.records[height].value <= value && value <= reached {
			height++
		}
		return max(height, at.from.rank)
	}
	run, records := long, s.records
	if short, _ := f.search(patience, height, convincing); short != nil {
		if found := s.recordsIn(measureAll(f.sys, short), reached); len(found) >= shownRecords && found[len(found)-1].value >= goal {
			run, records = short, found
		}
	}
	w := &Witness{
		System: f.sys, Run: kernel.Run{Steps: run[:records[shownRecords-1].step+1]}, Quantity: s.String(), Field: s.field, Reached: reached,
	}
	for _, r := range records[:shownRecords] {
		w.Values = append(w.Values, r.value)
	}
	return w
}

type visit struct {
	kernel.Step
	from        *visit
	depth, rank int
}

// search expands states by highest rank and then least depth, and returns the run to the first with the goal's rank. It
// gives up after so many states without a better rank. Exhausted says that no state is left.
func (f *finder) search(patience int, rank func(*visit) int, goal int) (run []kernel.Step, exhausted bool) {
	var open []*visit // The best is last.
	worse := func(a, b *visit) int { return cmp.Or(a.rank-b.rank, b.depth-a.depth) }
	var seen kernel.Index
	for at, best, stalled := new(visit), 0, 0; stalled < patience && f.left > 0 && f.ctx.Err() == nil; stalled++ {
		if at.rank > best {
			best, stalled = at.rank, 0
		}
		if best >= goal {
			for ; at.from != nil; at = at.from {
				run = append(run, at.Step)
			}
			slices.Reverse(run)
			return run, false
		}
		for _, step := range f.successors(at.State) {
			if _, added := seen.Add(step.State); added {
				next := &visit{Step: step, from: at, depth: at.depth + 1}
				next.rank = rank(next)
				place, _ := slices.BinarySearchFunc(open, next, worse)
				open = slices.Insert(open, place, next)
			}
		}
		if len(open) == 0 {
			return nil, true
		}
		at, open = open[len(open)-1], open[:len(open)-1]
	}
	return nil, false
}

// successors lists steps within the model's bounds, in a random order.
func (f *finder) successors(s *kernel.State) (steps []kernel.Step) {
	for step, err := range f.sys.FirstSuccessors(s, widest) {
		if f.left--; err != nil {
			break
		}
		if bound, err := f.sys.Beyond(step.State); bound == "" && err == nil {
			steps = append(steps, step)
		}
	}
	f.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return steps
}
