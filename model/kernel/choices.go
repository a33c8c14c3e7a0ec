package kernel

import (
	"iter"
	"slices"

	"github.com/recount-checker/recount/model/lts"
)

// A rule states its choices once. These yield every choice for a search, the wanted one for a replay, or a random one
// for sampling. A wanted choice that is not on offer gives another action, which the interpreter then turns down.

// wanted returns the action that a frame asks for, or the zero Action.
func wanted(f *lts.Frame) *Action {
	if f.Want == nil {
		return new(Action)
	}
	return f.Want.(*Action)
}

// subsets yields the subsets of ascending items with at most limit members, smallest first.
func subsets(f *lts.Frame, items []int, limit int, want []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		switch {
		case f.Want != nil:
			if chosen := among(items, want); len(chosen) <= limit {
				yield(chosen)
			}
		case f.Draw != nil:
			yield(drawSubset(f.Draw, items, limit))
		default:
			for size := 0; size <= min(limit, len(items)) && extend(nil, items, size, yield); size++ {
				continue
			}
		}
	}
}

func extend(chosen, rest []int, missing int, yield func([]int) bool) bool {
	if missing == 0 {
		return yield(slices.Clone(chosen))
	}
	for i := 0; i+missing <= len(rest); i++ {
		if !extend(append(chosen, rest[i]), rest[i+1:], missing-1, yield) {
			return false
		}
	}
	return true
}

// drawSubset favours none, one and all, since bugs tend to need those.
func drawSubset(draw func(int) int, items []int, limit int) []int {
	size := []int{0, 0, 1, 1, draw(len(items) + 1), max(len(items)-1, 0), len(items)}[draw(7)]
	chosen := slices.Clone(items)
	for len(chosen) > min(size, limit) {
		gone := draw(len(chosen))
		chosen = slices.Delete(chosen, gone, gone+1)
	}
	return append([]int(nil), chosen...)
}

// suffixes is subsets for the ends of a list.
func suffixes(f *lts.Frame, items, want []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if f.Want != nil || f.Draw != nil {
			for chosen := range subsets(f, items, len(items), want) {
				yield(items[len(items)-len(chosen):])
			}
			return
		}
		for from := len(items); from >= 0 && yield(items[from:]); from-- {
			continue
		}
	}
}

// options yields some actions or, where the frame asks for less, one of them.
func options(f *lts.Frame, all iter.Seq[Action], usual []Action) iter.Seq[Action] {
	switch {
	case f.Want != nil:
		return slices.Values([]Action{*wanted(f)})
	case f.Draw != nil:
		return slices.Values(usual[f.Draw(len(usual)):][:1])
	}
	return all
}

func among(items, want []int) (both []int) {
	for _, item := range want {
		if _, found := slices.BinarySearch(items, item); found && (both == nil || item > both[len(both)-1]) {
			both = append(both, item)
		}
	}
	return both
}

// where lists the numbers below size that satisfy keep.
func where(size int, keep func(int) bool) []int {
	var kept []int
	for i := range size {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

func upTo(size int) []int { return where(size, func(int) bool { return true }) }
