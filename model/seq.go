package model

import (
	"fmt"
	"iter"
	"slices"

	"github.com/recount-checker/recount/model/internal/value"
)

// Seq is an immutable sequence that == compares by content, so a state or message can hold it. The zero value is
// empty. Append takes constant time, and most else is linear: it is meant for the few items that a node keeps.
type Seq[T comparable] struct {
	items value.List[T] `shape:"seq"`
}

// SeqOf returns the sequence of the given items.
func SeqOf[T comparable](items ...T) Seq[T] { return Seq[T]{}.Append(items...) }

// Len returns the number of items.
func (s Seq[T]) Len() int { return s.items.Len() }

// At returns the item at an index, which must be in range.
func (s Seq[T]) At(index int) T {
	if index < 0 || index >= s.Len() {
		panic(fmt.Sprintf("index %d is out of range for a Seq of length %d", index, s.Len()))
	}
	return s.items.Prefix(index + 1).Last()
}

// Has reports whether the item occurs.
func (s Seq[T]) Has(item T) bool {
	index, _ := s.items.Find(func(other T) bool { return other == item })
	return index >= 0
}

// Append returns the sequence with items added at its end.
func (s Seq[T]) Append(items ...T) Seq[T] { return Seq[T]{s.items.Append(items...)} }

// With returns the sequence with the item at an index replaced.
func (s Seq[T]) With(index int, item T) Seq[T] { return Seq[T]{s.items.Splice(index, index+1, item)} }

// Pop returns the first item and the rest. The sequence must not be empty.
func (s Seq[T]) Pop() (T, Seq[T]) { return s.At(0), Seq[T]{s.items.Splice(0, 1)} }

// All yields the items in order.
func (s Seq[T]) All() iter.Seq[T] { return slices.Values(s.items.Items()) }

// String formats the sequence as a slice.
func (s Seq[T]) String() string { return fmt.Sprint(s.items.Items()) }
