package model

import (
	"fmt"
	"iter"
	"maps"

	"github.com/recount-checker/recount/model/internal/value"
)

// Map is an immutable map that == compares by content. The zero value is empty. Operations take linear time.
type Map[K, V comparable] struct {
	entries value.List[entry[K, V]] `shape:"map"`
}

type entry[K, V comparable] struct {
	key   K
	value V
}

// Len returns the number of keys.
func (m Map[K, V]) Len() int { return m.entries.Len() }

// Get returns the value of a key, and whether the key is present.
func (m Map[K, V]) Get(key K) (V, bool) {
	index, found := m.find(key)
	return found.value, index >= 0
}

// With returns the map with the key set to v.
func (m Map[K, V]) With(key K, v V) Map[K, V] {
	from, _ := m.find(key)
	to := from + 1
	if from < 0 {
		below, _ := m.entries.Find(func(e entry[K, V]) bool { return value.Compare(e.key, key) < 0 })
		from, to = below+1, below+1
	}
	return Map[K, V]{m.entries.Splice(from, to, entry[K, V]{key, v})}
}

// Without returns the map with the key removed.
func (m Map[K, V]) Without(key K) Map[K, V] {
	if index, _ := m.find(key); index >= 0 {
		m.entries = m.entries.Splice(index, index+1)
	}
	return m
}

// All yields the entries in ascending order of key.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, e := range m.entries.Items() {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// String formats the map as a Go map.
func (m Map[K, V]) String() string { return fmt.Sprint(maps.Collect(m.All())) }

func (m Map[K, V]) find(key K) (int, entry[K, V]) {
	return m.entries.Find(func(e entry[K, V]) bool { return e.key == key })
}
