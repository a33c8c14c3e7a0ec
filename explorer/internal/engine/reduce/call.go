package reduce

import (
	"cmp"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// handlerCall is one call of the user's code, with all that it can read: of a handler, or else of a condition.
type handlerCall struct {
	handler   *lts.Handler
	condition *judge.Condition
	// local is a node's state. For a check it is the views of the nodes that run, as a sorted list of pairs.
	// Input is a message or the shared value.
	local, input uint32
	// starts says that the handler is a starter, and checks that the call is of the condition's check, not its view.
	starts, checks bool
}

// place identifies a handler among its images.
type place struct {
	name                   string
	variant, process, link int
}

func placeOf(h *lts.Handler) place {
	if h.Anywhere {
		return place{h.Name, h.Variant, lts.None, lts.None}
	} else if h.Feigns != nil {
		return place{h.Name, h.Variant, h.Process, h.Feigns[0]}
	}
	return place{h.Name, h.Variant, h.Process, h.Link}
}

// caller makes calls, and renames them and their results.
type caller struct {
	*group
	*values
	// claims judge the results of handlers. If it is nil, only those of starters are judged, by the bounds.
	claims []judge.Claim
}

func (c caller) rename(s handlerCall, r *memoRenaming) handlerCall {
	if s.local, s.input = c.image(r, s.local), c.image(r, s.input); s.checks {
		s.local = c.number(sortedList(unlist(c.list[s.local])))
	} else if s.handler != nil {
		at := placeOf(s.handler)
		if at.process != lts.None {
			at.process = r.renaming[at.process]
		}
		if at.link != lts.None {
			at.link = c.link(at.link, r.renaming)
		}
		s.handler = c.handlers[at]
	}
	return s
}

// pair makes lists that == compares.
type pair struct{ first, rest any }

func sortedList(items []kernel.Value) (list any) {
	slices.SortFunc(items, kernel.Compare)
	for _, item := range items {
		list = pair{item, list}
	}
	return list
}

func unlist(list any) (items []kernel.Value) {
	for ; list != nil; list = list.(pair).rest {
		items = append(items, list.(pair).first)
	}
	return items
}

// result is one way in which a call can come out.
type result struct {
	name, beyond string
	// values are the state in which the step began, if it is not the call's, the new local and shared ones, the list of the events
	// emitted, and the lie that was heard.
	values [5]uint32
	sent   []letter
	// verdict is what bounds and claims make of it, or else it marks a special result.
	verdict [2]int
}

// The first part of the verdict of a special result.
const (
	panicked = -2 - iota
	// shown is the start that a sleeping process shows.
	shown
)

func compareResults(a, b result) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.beyond, b.beyond),
		slices.Compare(a.values[:], b.values[:]), slices.Compare(a.verdict[:], b.verdict[:]),
		slices.CompareFunc(a.sent, b.sent, func(x, y letter) int {
			return cmp.Or(cmp.Compare(x.link, y.link), cmp.Compare(x.message, y.message))
		}))
}

// tidy puts results in one order. Of the order of messages it keeps only what matters: that on a FIFO link.
func (c caller) tidy(results []result) []result {
	for _, r := range results {
		slices.SortStableFunc(r.sent, func(a, b letter) int {
			if a.link == b.link && c.rules.Unordered {
				return cmp.Compare(a.message, b.message)
			}
			return cmp.Compare(a.link, b.link)
		})
	}
	slices.SortFunc(results, compareResults)
	return slices.CompactFunc(results, func(a, b result) bool { return compareResults(a, b) == 0 })
}

// correspond reports whether a renaming turns one call's results into another's.
func (c caller) correspond(results, images []result, r *memoRenaming) bool {
	var room [4]result
	renamed := append(room[:0], results...)
	for i := range renamed {
		found := &renamed[i]
		for j, number := range found.values {
			found.values[j] = c.image(r, number)
		}
		found.sent = slices.Clone(found.sent)
		for j, m := range found.sent {
			found.sent[j] = letter{uint32(c.link(int(m.link), r.renaming)), c.image(r, m.message)}
		}
	}
	return slices.CompareFunc(c.tidy(renamed), images, compareResults) == 0
}

// results makes a call.
func (c caller) results(s handlerCall) (results []result) {
	h, local, input := s.handler, c.list[s.local], c.list[s.input]
	if kernel.Guard(func() {
		switch {
		case s.checks:
			results = []result{c.check(s)}
		case h == nil:
			results = []result{{values: [5]uint32{c.number(s.condition.View(local))}}}
		case h.Ready == nil || h.Ready(local):
			in := &lts.Input{Local: local, Shared: input, Messages: []lts.Value{input}}
			if !h.Shared { // A trial would only lend the shared values.
				in.Trial = &c.trial
			}
			h.Run(in, func(reaction lts.Reaction) bool {
				var emitted any
				for _, emission := range reaction.Emitted {
					emitted = pair{emission.Event, emitted}
				}
				found := result{name: reaction.Name, beyond: reaction.Beyond}
				found.values = [...]uint32{c.number(reaction.Before), s.local, c.number(reaction.Shared), c.number(emitted), c.number(reaction.Heard)}
				if reaction.Local != local {
					found.values[1] = c.number(reaction.Local)
				}
				for _, m := range reaction.Sent {
					found.sent = append(found.sent, letter{uint32(m.Link), c.number(m.Message)})
				}
				if reaction.Local != nil && (c.claims != nil || s.starts) {
					found.verdict = c.judge(cmp.Or(reaction.Before, local), reaction)
				}
				if len(results) == 0 && s.starts && c.rules.Sleepers {
					results = append(results, result{values: [5]uint32{found.values[1]}, verdict: [2]int{shown, found.verdict[0]}})
				}
				results = append(results, found)
				return true
			})
		}
	}) != nil {
		return []result{{verdict: [2]int{panicked}}}
	}
	return c.tidy(results)
}

// judge returns the first bound that a node's new state breaks, and the first claim that the change to it does, or -1.
func (c caller) judge(before kernel.Value, reaction lts.Reaction) [2]int {
	bound := firstBroken(c.sys, reaction.Local)
	if bound >= 0 || before == nil {
		return [2]int{bound, -1}
	}
	return [2]int{bound, slices.IndexFunc(c.claims, func(claim judge.Claim) bool {
		return claim.Kind == judge.Step && claim.Change.Judge(reaction.Resets, before, reaction.Local) != nil
	})}
}

// firstBroken returns the index of the first bound that a node's state breaks, or -1.
func firstBroken(sys *kernel.System, state kernel.Value) int {
	for i, bound := range sys.Bounds() {
		if !bound.Within(state) {
			return i
		}
	}
	return -1
}

// check asks a condition about the views of the nodes that run. The places left over go to crashed nodes, which a
// condition that only counts cannot see.
func (c caller) check(s handlerCall) (found result) {
	scene := judge.Scene{Instance: c.sys.Instance(), Views: unlist(c.list[s.local]), Shared: c.list[s.input]}
	for scene.Health = make([]kernel.Health, len(scene.Views)); len(scene.Views) < c.rules.Processes; {
		scene.Views, scene.Health = append(scene.Views, nil), append(scene.Health, kernel.Crashed)
	}
	if s.condition.Check(&scene) == nil {
		found.verdict[0] = 1
	}
	found.verdict[1] = int(scene.Reads)
	return found
}
