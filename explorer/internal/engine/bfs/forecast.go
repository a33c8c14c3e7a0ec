package bfs

// forecast estimates the size of the graph, since growing the visited set by small steps would take a fifth of the time.
//
// The sizes of the levels mostly form a bell, whose ratio from one to the next falls steadily. The estimate assumes that it
// falls faster than it has, so that it errs on the low side. It affects only time and memory.
type forecast struct {
	level uint64
	ratio float64
}

// expect tells the visited set what to expect after a level of so many states.
func (e *Engine) expect(level uint64) {
	const mostGrowth, leastFall, stateBytes = 6, 0.97, 16
	f, states := &e.forecast, e.visited.Len()
	ratio := float64(level) / float64(max(f.level, 1))
	fall := min(ratio/max(f.ratio, 1e-9), 1)
	*f = forecast{level, ratio}
	total := float64(states)
	for size := float64(level); size >= 1 && total < float64(mostGrowth*states); total += size {
		ratio *= min(fall, leastFall)
		size *= ratio
	}
	expected := min(uint64(total), mostGrowth*states)
	// Where a limit is near, no room is taken before it is needed.
	if e.request.MaxStates > 0 || e.request.MaxSteps >= 0 || expected*uint64(4*stateBytes*e.width) > e.Spare() {
		expected = 0
	}
	e.visited.Expect(expected)
}
