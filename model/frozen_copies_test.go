package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

func TestIsAgreesWithFreezing(t *testing.T) {
	type wrapped struct {
		held  any
		items []int
	}
	type other wrapped
	values := []any{
		1, 2, int8(1), "a", entry{1, 2}, &entry{1, 2}, &entry{2, 1}, (*entry)(nil), []int(nil), []int{0}, []int{0, 1}, []int{1, 0},
		wrapped{}, other{}, &wrapped{}, wrapped{held: 1}, wrapped{held: int8(1)}, wrapped{held: other{}}, wrapped{items: []int{1}},
		wrapped{held: (*entry)(nil)}, wrapped{held: entry{1, 2}}, ordinary{}, ordinary{Log: []entry{{1, 1}}}, ordinary{Log: []entry{{1, 2}}},
		ordinary{Nested: [2][]int8{{1}, nil}}, ordinary{Nested: [2][]int8{nil, {1}}}, model.Seq[int]{}, model.Seq[int]{}.Append(1),
		[]model.Seq[int]{model.Seq[int]{}.Append(1)}, []model.Seq[int]{model.Seq[int]{}.Append(2)},
	}
	unsure := []any{nil, ordinary{Voted: &entry{}}, ordinary{Next: map[model.NodeID][]bool{}}}
	for i, a := range append(values, unsure...) {
		for j, b := range append(values, unsure...) {
			assert.Equal(t, i == j && i < len(values), kernel.Freeze(a).Is(b), "%#v and %#v", a, b)
		}
	}
}

func TestACopiersValuesAreEqualAndShareNothing(t *testing.T) {
	type message struct {
		*ordinary
		others []ordinary
		held   any
		empty  map[int]int
		twin   *entry
	}
	build := func(aliased bool) message {
		part := func() ordinary {
			return ordinary{Log: []entry{{1, 1}}, Next: map[model.NodeID][]bool{1: {true}}, Voted: &entry{2, 2}, Nested: [2][]int8{nil, {3}}}
		}
		m := message{ordinary: new(part()), others: []ordinary{{}, part()}, held: part(), empty: map[int]int{}}
		if aliased {
			m.twin = m.Voted
		}
		return m
	}
	for _, aliased := range []bool{false, true} {
		next := kernel.Freeze[any](build(aliased)).Copier()
		for range 2 {
			m := next().(message)
			assert.Equal(t, build(aliased), m)
			assert.Equal(t, aliased, m.twin == m.Voted)
			for _, changed := range []ordinary{*m.ordinary, m.others[1], m.held.(ordinary)} {
				changed.Log[0].Term, changed.Next[1][0], changed.Voted.Term, changed.Nested[1][0] = 9, false, 9, 9
			}
			m.Log, m.others[0].Voted, m.empty[1] = nil, m.Voted, 1
		}
	}
	for _, v := range []any{1, ordinary{}, (*entry)(nil), []any{nil, 1}} {
		assert.Equal(t, v, kernel.Freeze(v).Copier()())
	}
}
