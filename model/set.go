package model

import (
	"fmt"
	"iter"
	"slices"

	"github.com/recount-checker/recount/model/internal/value"
)

// Set is an immutable set that == compares by content. The zero value is empty. Operations take linear time.
type Set[T comparable] struct {
	items value.List[T] `shape:"set"`
}

// SetOf returns the set of the given items.
func SetOf[T comparable](items ...T) Set[T] { return Set[T]{}.With(items...) }

// Len returns the number of items.
func (s Set[T]) Len() int { return s.items.Len() }

// Has reports whether the item is in the set.
func (s Set[T]) Has(item T) bool { return s.index(item) >= 0 }

// With returns the set with the items added.
func (s Set[T]) With(items ...T) Set[T] {
	for _, item := range items {
		if value.RefuseFloats(item); !s.Has(item) {
			below, _ := s.items.Find(func(other T) bool { return value.Compare(other, item) < 0 })
			s.items = s.items.Splice(below+1, below+1, item)
		}
	}
	return s
}

// Without returns the set with the item removed.
func (s Set[T]) Without(item T) Set[T] {
	if index := s.index(item); index >= 0 {
		s.items = s.items.Splice(index, index+1)
	}
	return s
}

// All yields the items in ascending order; structs compare field by field.
func (s Set[T]) All() iter.Seq[T] { return slices.Values(s.items.Items()) }

// String formats the set as a sorted slice.
func (s Set[T]) String() string { return "set" + fmt.Sprint(s.items.Items()) }

func (s Set[T]) index(item T) int {
	index, _ := s.items.Find(func(other T) bool { return other == item })
	return index
}
