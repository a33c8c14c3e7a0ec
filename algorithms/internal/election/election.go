// Package election holds the theorems that the catalogue's elections have in common.
package election

import (
	"math/bits"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
)

// Sync lists what every deterministic synchronous election claims, and then more.
func Sync[S comparable](status func(S) model.Status, more ...properties.Property) []properties.Property {
	return append(Async(status, properties.Termination()), more...)
}

// Async lists what every asynchronous election claims, and then more. None of it needs a search for cycles.
func Async[S comparable](status func(S) model.Status, more ...properties.Property) []properties.Property {
	return append([]properties.Property{
		properties.UniqueLeader(status), properties.LeaderElected(status), properties.LeaderStable(status),
	}, more...)
}

// Liveness lists what an asynchronous election offers.
func Liveness[S comparable](status func(S) model.Status) []properties.Property {
	return []properties.Property{
		properties.Termination(),
		properties.Eventually("eventually-leader", properties.OneLeader(status)).
			Stating("every fair run comes to have exactly one leader"),
	}
}

// FloorLog returns ⌊lg n⌋ for a positive n.
func FloorLog(n int) int { return bits.Len(uint(n)) - 1 }

// CeilLog returns ⌈lg n⌉ for a positive n.
func CeilLog(n int) int { return bits.Len(uint(n - 1)) }
