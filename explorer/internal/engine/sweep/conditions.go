package sweep

import (
	"math/bits"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// truth says which claims' premises and conditions a global state meets. What a claim lacks, or was not asked, is met.
type truth struct{ premised, holds claimSet }

var allTrue = truth{^claimSet(0), ^claimSet(0)}

// answer is what the counts of a state's views settle. The open claims read more, and are checked every time.
type answer struct {
	truth
	open claimSet
}

// placement is an instance, with the positions of its extreme UIDs.
type placement struct {
	model.Instance
	least, greatest int
	// tied says that an extreme UID occurs more than once.
	tied bool
}

// A census is one word that counts the nodes of each of the first few classes, and names the classes of the nodes with
// the extreme UIDs.
const (
	countBits     = 48
	leastShift    = countBits
	greatestShift = countBits + 4
	mostCounted   = 15
	// uncounted is the weight of the other classes. The sum of many stays clear of the top bit.
	uncounted = 1 << 56
)

// conditionCache judges some claims' conditions together. Local states that they all see alike form a class, and the
// answer for a global state is stored under the number of nodes in each class, as [judge.Reads] allows.
type conditionCache struct {
	automaton *automaton
	claims    claimSet
	// conditions holds the premise and then the condition of each claim, or nil.
	conditions []*judge.Condition

	// classOf and weightOf are by local state. Class 0 is not yet known.
	classOf  []int32
	weightOf []uint64
	// views is by class, and then as conditions. A class is found by following its views through branches.
	views    [][]kernel.Value
	branches map[branch]int
	classes  map[int]int
	width    int // The bits of one count.

	// numbers indexes answers by census, or through a chain of sorted classes when some are uncounted.
	numbers table
	answers []answer

	sorted []int32
	seen   []kernel.Value
	scene  judge.Scene
}

type branch struct {
	from int
	view kernel.Value
}

func newConditionCache(a *automaton, claims claimSet, n int) *conditionCache {
	p := &conditionCache{
		automaton: a, claims: claims, width: bits.Len(uint(n)), numbers: newTable(), answers: make([]answer, 1),
		views: make([][]kernel.Value, 1), branches: map[branch]int{}, classes: map[int]int{},
		conditions: make([]*judge.Condition, 2*bits.Len64(uint64(claims))),
	}
	for rest := claims; rest != 0; rest &= rest - 1 {
		i := rest.first()
		p.conditions[2*i], p.conditions[2*i+1] = a.plan.Claims[i].Premise, a.plan.Claims[i].Condition
	}
	p.scene.Views = make([]kernel.Value, n)
	p.addLocal(0)
	return p
}

func (p *conditionCache) addLocal(class int) {
	p.classOf, p.weightOf = append(p.classOf, int32(class)), append(p.weightOf, p.weight(class))
}

func (p *conditionCache) weight(class int) uint64 {
	if class == 0 || class > mostCounted || class*p.width > countBits {
		return uncounted
	}
	return 1 << ((class - 1) * p.width)
}

func (p *conditionCache) classify(state kernel.Value) int {
	at := 0
	p.seen = p.seen[:0]
	for _, condition := range p.conditions {
		if condition == nil {
			p.seen = append(p.seen, nil)
			continue
		}
		way := branch{at, p.automaton.calls.View(condition.View, state)}
		if at = p.branches[way]; at == 0 {
			at = len(p.branches) + 1
			p.branches[way] = at
		}
		p.seen = append(p.seen, way.view)
	}
	class := p.classes[at]
	if class == 0 {
		class = len(p.views)
		p.classes[at], p.views = class, append(p.views, slices.Clone(p.seen))
	}
	return class
}

// class returns the class of a cell's local state, and finds it if need be.
func (p *conditionCache) class(c cell) int32 {
	if p.classOf[c.local()] == 0 {
		class := p.classify(p.automaton.locals[c.local()].state)
		p.classOf[c.local()], p.weightOf[c.local()] = int32(class), p.weight(class)
	}
	return p.classOf[c.local()]
}

// ask returns the truth of the condition cache's claims in a global state.
func (p *conditionCache) ask(row []cell, on *placement) truth {
	if p.claims == 0 {
		return allTrue
	}
	known := p.settle(row, on)
	result := known.truth
	for rest := known.open; rest != 0; rest &= rest - 1 {
		p.check(rest.first(), row, on, &result)
	}
	return result
}

func (p *conditionCache) settle(row []cell, on *placement) *answer {
	key := p.census(row)
	if key >= uncounted {
		key = p.chain(row, on)
	} else if !on.tied {
		key |= uint64(p.classOf[row[on.least].local()])<<leastShift | uint64(p.classOf[row[on.greatest].local()])<<greatestShift
	}
	if number := p.numbers.get(key); number != 0 {
		return &p.answers[number]
	}
	covered := judge.ReadsExtremes
	if on.tied {
		covered = 0
	}
	found := answer{truth: allTrue}
	for rest := p.claims; rest != 0; rest &= rest - 1 {
		if p.check(rest.first(), row, on, &found.truth)&^covered != 0 {
			found.open |= 1 << rest.first()
		}
	}
	again := allTrue // The answer is remembered without the state to recheck it on.
	for rest := p.claims; rest != 0; rest &= rest - 1 {
		p.check(rest.first(), row, on, &again)
	}
	p.automaton.calls.Agree("a property's check", again == found.truth)
	found.premised, found.holds = found.premised|found.open, found.holds|found.open
	p.automaton.reserve(p.numbers.count, p.automaton.room.entries/4)
	p.numbers.put(key, uint64(len(p.answers)))
	p.answers = append(p.answers, found)
	return &p.answers[len(p.answers)-1]
}

func (p *conditionCache) census(row []cell) (sum uint64) {
	for _, c := range row {
		sum += p.weightOf[c.local()]
	}
	return sum
}

// chain returns a key for a state that has no census.
func (p *conditionCache) chain(row []cell, on *placement) uint64 {
	p.sorted = p.sorted[:0]
	for _, c := range row {
		p.sorted = append(p.sorted, p.class(c))
	}
	least, greatest := p.sorted[on.least], p.sorted[on.greatest]
	if on.tied {
		least, greatest = 0, 0
	}
	slices.Sort(p.sorted)
	const classBits, last = 20, 1 << 62
	key := continued | uint64(least)<<classBits | uint64(greatest)
	for _, class := range p.sorted {
		key = continued | p.numbers.number(key)<<(2*classBits) | uint64(class)
	}
	return key | last
}

// check calls one claim's premise and condition, clears in result what fails, and returns what they read.
func (p *conditionCache) check(claim int, row []cell, on *placement, result *truth) (reads judge.Reads) {
	holds := func(index int) bool {
		if p.conditions[index] == nil {
			return true
		}
		for position, c := range row {
			p.scene.Views[position] = p.views[p.classOf[c.local()]][index]
		}
		p.scene.Instance = &on.Instance
		held := p.automaton.calls.Holds(p.conditions[index], &p.scene)
		reads |= p.scene.Reads
		return held
	}
	if !holds(2 * claim) {
		// A condition may rely on its premise, except that of "leads to".
		if result.premised &^= 1 << claim; p.automaton.rules.leadsTo>>claim&1 == 0 {
			return reads
		}
	}
	if !holds(2*claim + 1) {
		result.holds &^= 1 << claim
	}
	return reads
}
