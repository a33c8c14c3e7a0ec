package explorer

import (
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/recount-checker/recount/explorer/internal/offheap"
)

// imageBytes allows for the executable's own pages, which the runtime does not count.
const imageBytes = 22 << 20

// safeMemory is 70% of the least that the machine and the process's cgroup allow.
var safeMemory = sync.OnceValue(func() uint64 {
	const assumed = 4 << 30
	limit, err := memlimit.FromSystem()
	if err != nil {
		limit = assumed
	}
	if allowed, err := memlimit.FromCgroup(); err == nil && allowed > 0 {
		limit = min(limit, allowed)
	}
	return limit / 10 * 7
})

// searchMemory returns what is left for a search when the whole process may hold limit bytes.
func searchMemory(limit uint64) uint64 {
	if limit == 0 {
		limit = safeMemory()
	}
	return max(limit-min(limit, imageBytes), limit/4, 1)
}

// heldMemory returns the bytes that the process holds now, in and outside Go's heap.
func heldMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() + offheap.InUse()
}
