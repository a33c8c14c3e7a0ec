package explorer

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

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

// collector is the garbage collector's limit, which all checks in progress share.
var collector struct {
	sync.Mutex
	checks int
	before int64
}

// restrainGarbage keeps Go's heap within what the search's other memory leaves of budget, until release is called.
// Left alone, the collector lets garbage grow as large as all that is live.
func restrainGarbage(budget uint64) (release func()) {
	collector.Lock()
	defer collector.Unlock()
	if collector.checks++; collector.checks == 1 {
		collector.before = debug.SetMemoryLimit(-1)
	}
	before := uint64(collector.before)
	stop := every(20*time.Millisecond, func() {
		// With less than this above what is live, the collector would run without pause.
		const leastRoom = 12 << 20
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		room := max(budget-min(budget, offheap.InUse()), live[0].Value.Uint64()/10*11+leastRoom)
		debug.SetMemoryLimit(int64(min(room, before)))
	})
	return func() {
		stop()
		collector.Lock()
		defer collector.Unlock()
		if collector.checks--; collector.checks == 0 {
			debug.SetMemoryLimit(collector.before)
		}
	}
}
