package explorer

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/recount-checker/recount/explorer/internal/offheap"
)

// imageBytes allows for the executable's own pages, which the runtime does not count.
const imageBytes = 22 << 20

// leastGuarded is the smallest budget that the runtime's own needs leave measurable.
const leastGuarded = 32 << 20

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

// liveBytes returns what the last collection found to be in use.
func liveBytes() uint64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64()
}

// guardMemory holds a check to its budget until release is called. It keeps Go's heap within what the search's other
// memory leaves, since the collector would let garbage grow as large as all that is live. And it sets overfull when
// the budget is used up, since a search can only estimate the size of the algorithm's values.
func guardMemory(budget uint64, overfull *atomic.Bool) (release func()) {
	collector.Lock()
	defer collector.Unlock()
	if collector.checks++; collector.checks == 1 {
		collector.before = debug.SetMemoryLimit(-1)
	}
	before, others := uint64(collector.before), liveBytes()
	// With less room than this, the collector would run without pause.
	needed := func() uint64 { return liveBytes()/10*11 + 8<<20 }
	exceeded := func() bool { return needed()+offheap.InUse() > others+max(budget, leastGuarded) }
	stop := every(20*time.Millisecond, func() {
		if !overfull.Load() && exceeded() {
			runtime.GC() // The figure may date from an earlier instance.
			overfull.Store(exceeded())
		}
		debug.SetMemoryLimit(int64(min(max(budget-min(budget, offheap.InUse()), needed()), before)))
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
