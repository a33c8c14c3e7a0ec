package object

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
)

// profile is a state's fields as sums of hashes, so that those under one owner can be taken away.
type profile struct {
	state   *state
	whole   uint64
	byOwner map[string]uint64
}

// advise names the field that makes most states while no step is seen to depend on it, judging by the first
// states of the node that has most.
func (all *nodes) advise(ctx context.Context) (advice string) {
	const fewest, most = 8, 600
	graphs := all.graphs()
	if len(graphs) == 0 {
		return ""
	}
	g := slices.MaxFunc(graphs, func(a, b *graph) int { return len(a.reached) - len(b.reached) })
	var profiles []profile
	depths, seed := map[string]int{}, maphash.MakeSeed()
	if kernel.Guard(func() {
		for _, s := range g.reached[1:min(len(g.reached), most+1)] {
			if s.value.Panic != "" || ctx.Err() != nil && len(profiles) >= most/4 {
				continue
			}
			p := profile{state: s, byOwner: map[string]uint64{}}
			for _, f := range g.encoder.Fields(g.reach(g.least[s]).actor) {
				hash := maphash.Comparable(seed, [2]string{f.Path, f.Text})
				p.whole += hash
				for depth, owner := range f.Owners {
					if slices.Index(f.Owners, owner) == depth && owner[0] != '.' {
						p.byOwner[owner], depths[owner] = p.byOwner[owner]+hash, max(depths[owner], depth)
					}
				}
			}
			profiles = append(profiles, p)
		}
	}) != nil || len(profiles) < fewest {
		return ""
	}
	fewestClasses := len(profiles)*3/4 + 1
	// Of owners that merge as much, the innermost leaves out least.
	innerFirst := func(a, b string) int { return cmp.Or(depths[b]-depths[a], cmp.Compare(a, b)) }
	for _, owner := range slices.SortedFunc(maps.Keys(depths), innerFirst) {
		if classes := g.classesWithout(owner, profiles); classes > 0 && classes < fewestClasses {
			fewestClasses = classes
			advice = fmt.Sprintf("the field %s makes %d local states of %d in %s, and no step is seen to depend on it: "+
				"leave it out by giving %q to spec.Object", owner, len(profiles), classes, g.label, owner)
		}
	}
	return advice
}

// classesWithout counts the states that would remain without an owner's fields, or returns 0 if some that would be
// merged behave differently.
func (g *graph) classesWithout(owner string, profiles []profile) int {
	classOf, first := map[*state]uint64{}, map[uint64]*state{}
	for _, p := range profiles {
		classOf[p.state] = p.whole - p.byOwner[owner]
	}
	type situation struct {
		class   uint64
		input   *input
		answers string
	}
	taken := map[situation]*edge{}
	for _, p := range profiles {
		s, class := p.state, classOf[p.state]
		if first[class] = cmp.Or(first[class], s); first[class].value.View != s.value.View || !slices.Equal(first[class].events, s.events) {
			return 0
		}
	}
	if len(first) > len(profiles)*3/4 {
		return len(first)
	}
	for _, p := range profiles {
		for _, e := range g.out[p.state] {
			key := situation{classOf[p.state], e.history.input, fmt.Sprint(e.history.answers)}
			taken[key] = cmp.Or(taken[key], e)
			a, b := classOf[taken[key].to], classOf[e.to]
			if !slices.Equal(taken[key].effects, e.effects) || taken[key].to.value.View != e.to.value.View || a != 0 && b != 0 && a != b {
				return 0
			}
		}
	}
	return len(first)
}
