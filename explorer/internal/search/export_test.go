package search

import "testing"

// TreatLevelsAsLarge turns on, for small graphs, what is otherwise kept for large ones.
func TreatLevelsAsLarge(t *testing.T) {
	level, bits := largeLevel, clusterBits
	largeLevel, clusterBits = 0, 2
	t.Cleanup(func() { largeLevel, clusterBits = level, bits })
}

// ForgetLevels makes every run be rebuilt by searching again, once for each of its steps.
func ForgetLevels(t *testing.T) {
	most := mostHistoryBytes
	mostHistoryBytes = 0
	t.Cleanup(func() { mostHistoryBytes = most })
}
