package syncrun

import (
	"fmt"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Follower lends this package's monitors to a run of any model that is too long to keep. The nil
// Follower judges nothing.
type Follower struct {
	Result
	Last   *kernel.State
	Faults int

	runner
	// loopEnd is the step that completes a lap of the run's loop, once that is known.
	loopEnd int
}

// CanFollow reports whether a Follower can judge a plan's claims. A relation needs the whole run.
func CanFollow(plan *spec.Plan) bool { return newRecording(plan.Claims).neededBy == "" }

// NewFollower prepares for a run of a system of the job's plan.
func NewFollower(j *job.Job, sys *kernel.System) *Follower {
	f := &Follower{runner: runner{job: j, sys: sys, calls: NewCaller(j)}}
	f.now = &execution{calls: f.calls, instance: sys.Instance(), rounds: -1, sys: sys}
	f.monitors = newMonitors(j.Plan.Claims, sys)
	return f
}

// Count adds a step to the totals, as a round unless it is the environment's alone. It returns the step's faults.
func (r *Result) Count(step *kernel.Step) (faults int) {
	if _, forced := step.Action.Task(); forced || step.Action.Verb == kernel.Round {
		r.Rounds++
	}
	r.Messages += uint64(len(step.Sent))
	return step.Action.Faults()
}

// each applies the monitors, and notes the first violation.
func (f *Follower) each(apply func(*monitor)) error {
	if err := f.calls.Guard(func() { f.judge(apply) }); err != nil {
		return fmt.Errorf("property %s, after step %d: %w", f.judging.Name, f.now.rounds, err)
	}
	f.Violated, f.Violation = f.first()
	return nil
}

// Observe takes in the start, or the step that the stepper has just kept.
func (f *Follower) Observe(step *kernel.Step, at *kernel.Stepper) error {
	e := f.now
	f.Last, f.Ended, f.Faults = at.State, false, f.Faults+f.Count(step)
	e.rounds, e.whole, e.nodes, e.restarts = e.rounds+1, at.State, at.State.Nodes, step.Action.Restarts()
	e.changes, e.loaded = e.changes[:0], e.loaded[:0]
	for _, c := range at.Changes {
		e.changes = append(e.changes, change{position: c.Position, before: c.Before})
	}
	for _, sent := range step.Sent {
		e.loaded = append(e.loaded, sent.Link)
	}
	if f.loopEnd > 0 {
		f.end.note(e)
		f.Lasso = e.rounds == f.loopEnd
	}
	return f.each(func(m *monitor) {
		// Only a loop of rounds counts as an end.
		if m.observe(e); f.loopEnd > 0 && (m.claim.Kind != judge.End || f.sys.Rules().Rounds) {
			m.recur(e, true)
		}
	})
}

// AtEnd says that the run has ended, though the environment may set it going again.
func (f *Follower) AtEnd() error {
	if f == nil {
		return nil
	}
	f.Ended = true
	return f.each(func(m *monitor) {
		if m.claim.Kind == judge.End {
			m.recur(f.now, false)
			m.violation = m.failure
		}
	})
}

// Loop says that the run repeats with this period, and has no choice on the way. One more lap is then to be observed.
func (f *Follower) Loop(period int) {
	if f.loopEnd == 0 {
		f.LoopStart, f.loopEnd, f.end = f.now.rounds, f.now.rounds+period, &ending{lasso: true, busy: make([]bool, len(f.now.nodes))}
	}
}

// Done reports whether further steps would show nothing more.
func (f *Follower) Done() bool { return f != nil && (f.Violation != nil || f.Lasso) }

// Conclude judges what only the whole run shows. Stopped says what cut it short, if anything did.
func (f *Follower) Conclude(stopped string) error {
	if f.Stopped = stopped; f.Ended && stopped == "" {
		f.end = &ending{}
	} else if !f.Lasso {
		f.end = nil
	}
	if f.Last == nil || f.Violation != nil {
		return nil
	}
	return f.each(func(m *monitor) {
		if f.Ended {
			m.recur(f.now, false)
		}
		m.conclude(f.now, f.end)
	})
}
