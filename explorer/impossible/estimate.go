package impossible

import (
	"context"
	"math/rand/v2"
	"slices"
)

// estimate predicts the work of all runs, and stops early once it is past maxWork. It descends the tree of choices a
// level at a time, and keeps a random sample of each level to stand for the rest. Single random paths would not do:
// most end early, and most of the work lies deep.
func (t *trial) estimate(ctx context.Context) (float64, error) {
	width := max(8, min(400, 40_000/t.net.Size()))
	random := rand.New(rand.NewPCG(1, 1))
	work, standsFor := 0.0, 1.0
	for level := [][]int{nil}; len(level) > 0 && work <= maxWork; {
		var below [][]int
		for _, chosen := range level {
			t.rewind(0)
			choices := odometer{chosen: slices.Clone(chosen), options: make([]int, len(chosen))}
			if err := t.run(ctx, choices.choose); err != nil {
				return 0, err
			}
			if len(choices.chosen) == len(chosen) {
				work += standsFor * t.work()
				continue
			}
			for choice := range choices.options[len(chosen)] {
				below = append(below, append(slices.Clip(chosen), choice))
			}
		}
		if level = below; len(level) > width {
			random.Shuffle(len(level), func(i, j int) { level[i], level[j] = level[j], level[i] })
			standsFor *= float64(len(level)) / float64(width)
			level = level[:width]
		}
	}
	return work, nil
}

// work measures what the last run adds to those that share its start: a round or two, and judging it.
func (t *trial) work() float64 {
	return float64(2*t.net.Size()*t.ports + len(t.rounds) + 1<<t.used.states)
}
