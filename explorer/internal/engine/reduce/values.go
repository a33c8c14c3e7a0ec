package reduce

import (
	"sync"

	"github.com/recount-checker/recount/model/kernel"
)

// values numbers the user's values apart from the tables, which should not grow with the renamed ones that no kept state
// holds. Its lock also guards the audit and the staleness of one search, which work on these numbers.
type values struct {
	sync.Mutex
	numbers map[kernel.Value]uint32
	list    []kernel.Value
	// generators are the group's, if there is one.
	generators []*memoRenaming
	alphabet
	// tried marks as stale the arrivals that were ignored, and as live the others, for the searches that follow.
	tried marks
	// trial is for lts.Input.
	trial  any
	charge func(bytes int)
}

// memoRenaming is a renaming that rewrites each value once.
type memoRenaming struct {
	renaming
	// images holds the numbers of values plus 1, and letters those of letters.
	images, letters []uint32
}

// noValue is the number of nil.
const noValue = 0

func newValues(g *group) *values {
	v := &values{numbers: map[kernel.Value]uint32{}, list: []kernel.Value{nil}, charge: func(int) {}}
	for i := 0; g != nil && i < len(g.generators); i++ {
		v.generators = append(v.generators, &memoRenaming{renaming: g.generators[i]})
	}
	return v
}

func (v *values) number(value kernel.Value) uint32 {
	if value == nil {
		return noValue
	}
	number, known := v.numbers[value]
	if !known {
		const size = 160
		number = uint32(len(v.list))
		v.numbers[value], v.list = number, append(v.list, value)
		v.charge(size)
	}
	return number
}

// image returns the number of a renamed value.
func (v *values) image(r *memoRenaming, number uint32) uint32 {
	if *cell(&r.images, number) == 0 {
		image := v.number(v.rewrite(r, v.list[number]))
		r.images[number] = 1 + image
	}
	return r.images[number] - 1
}

func (v *values) rewrite(r *memoRenaming, value kernel.Value) kernel.Value {
	if list, is := value.(pair); is {
		first := v.image(r, v.number(list.first))
		return pair{v.list[first], v.rewrite(r, list.rest)}
	}
	return r.value(value)
}

// cell returns a place in a cache that grows as needed.
func cell[T any](cache *[]T, number uint32) *T {
	if missing := int(number) + 1 - len(*cache); missing > 0 {
		*cache = append(*cache, make([]T, missing)...)
	}
	return &(*cache)[number]
}
