package simulate

import (
	"math"
	"math/rand/v2"

	"github.com/recount-checker/recount/model/kernel"
)

// Strategy is a way to choose among enabled actions.
type Strategy int

// The strategies.
const (
	// Uniform gives every enabled action the same chance.
	Uniform Strategy = iota
	// TaskPriority is PCT (Burckhardt et al., 2010) over channels, timers and moves: the one with the highest priority
	// always goes, and at a few random steps it drops to the lowest.
	TaskPriority
	// NodePriority is PCT over nodes.
	NodePriority
	// Delays draws a task's priority afresh each time it goes, so that some messages are overtaken by long chains.
	Delays
	// Rotation takes the task that has waited longest. It is fair and periodic, so it closes lassos soon.
	Rotation
	strategies
)

// Schedule makes the choices of one run: actions, coins and faults.
type Schedule struct {
	Strategy Strategy

	random *rand.Rand
	// horizon is the guess at a run's length, over which change points and faults are spread.
	horizon    int
	taken      int
	priorities map[kernel.Task]float64
	// changes holds the steps at which a priority drops.
	changes map[int]bool
	// timeouts is the chance that a timer may fire while something else could happen.
	timeouts float64
	// faultRate is the chance of a fault before each step.
	faultRate float64
	// stickiness is the chance that a coin falls as the one before did.
	stickiness float64
	lastCoin   int
}

// Draw chooses a schedule for runs of about the given number of steps. Each setting varies by orders of magnitude
// between schedules, because a bug that needs a rare event and one that needs many need different rates.
func Draw(random *rand.Rand, steps int) *Schedule {
	s := &Schedule{
		Strategy: Strategy(random.IntN(int(strategies))), random: random,
		horizon: logUniform(random, 2, max(steps, 2)), priorities: map[kernel.Task]float64{}, changes: map[int]bool{},
		timeouts: []float64{1, 1, 0.3, 0.05}[random.IntN(4)], stickiness: []float64{0, 0, 0.5, 0.9, 1}[random.IntN(5)],
		lastCoin: random.IntN(1 << 16),
	}
	s.faultRate = 1 / float64(logUniform(random, 2, 2*s.horizon))
	for range random.IntN(5) {
		s.changes[random.IntN(s.horizon)] = true
	}
	return s
}

// Plain returns the schedule that rotates among tasks, lets coins fall on 0 and strikes no fault.
func Plain() *Schedule {
	return &Schedule{
		Strategy: Rotation, random: rand.New(rand.NewPCG(0, 0)), priorities: map[kernel.Task]float64{},
		timeouts: 1, stickiness: 1,
	}
}

func logUniform(random *rand.Rand, least, most int) int {
	// Integers only: floating-point functions differ between processors, and a seed must mean the same everywhere.
	doublings := 0
	for least<<(doublings+1) <= most {
		doublings++
	}
	low := least << random.IntN(doublings+1)
	return min(low+random.IntN(low), most)
}

func (s *Schedule) chance(p float64) bool { return s.random.Float64() < p }

func (s *Schedule) coin(sides int) int {
	if !s.chance(s.stickiness) {
		s.lastCoin = s.random.IntN(math.MaxInt32)
	}
	return s.lastCoin % sides
}

// strikes decides whether the environment acts next. A fault may also wake a run that has ended.
func (s *Schedule) strikes(atEnd bool) bool {
	return s.faultRate > 0 && (s.chance(s.faultRate) || atEnd && s.chance(0.75))
}

// pick returns the index of the next action.
func (s *Schedule) pick(options []kernel.Action) int {
	if len(options) == 1 {
		return 0
	}
	// Timeouts come last in the list.
	if firstTimeout := countUntil(options, kernel.Timeout); firstTimeout > 0 && !s.chance(s.timeouts) {
		options = options[:firstTimeout]
	}
	// Priorities starve tasks, so they give way in the end: a run that could end should.
	if s.Strategy == Uniform || s.Strategy != Rotation && s.taken > 8*s.horizon {
		return s.random.IntN(len(options))
	}
	best, highest, ties := 0, math.Inf(-1), 0
	for i := range options {
		switch priority := s.priority(&options[i]); {
		case priority > highest:
			best, highest, ties = i, priority, 1
		case priority == highest:
			if ties++; s.random.IntN(ties) == 0 {
				best = i
			}
		}
	}
	return best
}

func countUntil(options []kernel.Action, verb kernel.Verb) int {
	count := len(options)
	for count > 0 && options[count-1].Verb == verb {
		count--
	}
	return count
}

func (s *Schedule) unit(action *kernel.Action) kernel.Task {
	if s.Strategy == NodePriority {
		return kernel.Task{Node: action.Node}
	}
	task, _ := action.Task()
	return task
}

func (s *Schedule) priority(action *kernel.Action) float64 {
	unit := s.unit(action)
	priority, known := s.priorities[unit]
	if !known {
		priority = s.random.Float64()
		s.priorities[unit] = priority
	}
	return priority
}

// took adjusts priorities. A task that led back to an earlier state gives way, or it would spin there unfairly.
func (s *Schedule) took(action *kernel.Action, revisited bool) {
	switch {
	case s.Strategy == Rotation, s.changes[s.taken], revisited:
		s.priorities[s.unit(action)] = -float64(1 + s.taken)
	case s.Strategy == Delays:
		delete(s.priorities, s.unit(action))
	}
	s.taken++
}
