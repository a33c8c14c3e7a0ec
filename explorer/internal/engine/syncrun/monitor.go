package syncrun

import (
	"fmt"
	"math"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// monitor judges one claim as a run goes by, with the result that judge gives on the whole run.
type monitor struct {
	claim              *judge.Claim
	sys                *kernel.System
	premise, condition *watch
	exercised          bool
	violation          *judge.Violation

	// everHeld covers the whole run, and pending says that the premise has held since the condition last did.
	everHeld, pending bool
	// heldInLoop and failure, the first, cover the states that recur for ever.
	heldInLoop bool
	failure    *judge.Violation

	// views holds, for a claim on steps, the view of each node that has changed.
	views []kernel.Value

	// spent is the cost of the current phase; peak is that of the dearest, which is peakPhase.
	spent, phase, peak, peakPhase int
}

// ending is how a run that ended or looped goes on for ever.
type ending struct {
	lasso bool
	// sends says that the loop sends something, and busy marks the nodes that send or change in it.
	sends bool
	busy  []bool
}

// note takes in a step of the loop.
func (end *ending) note(e *execution) {
	for _, c := range e.changes {
		end.busy[c.position] = true
	}
	for _, link := range e.loaded {
		end.busy[e.instance.Network.Link(link).From], end.sends = true, true
	}
}

func (end *ending) busyNodes() (positions []int) {
	for position, busy := range end.busy {
		if busy {
			positions = append(positions, position)
		}
	}
	return positions
}

func newMonitors(claims []judge.Claim, sys *kernel.System) []monitor {
	monitors := make([]monitor, len(claims))
	for i := range claims {
		c := &claims[i]
		monitors[i] = monitor{claim: c, sys: sys, premise: newWatch(c.Premise), condition: newWatch(c.Condition), exercised: !c.CanBeVacuous()}
	}
	return monitors
}

// observe takes in the start, or the round that has just been taken.
func (m *monitor) observe(e *execution) {
	m.premise.note(e)
	m.condition.note(e)
	kind := m.claim.Kind
	if !m.exercised && kind != judge.End {
		m.exercised = m.premise.holds(e) && (kind != judge.Sometimes || m.condition.holds(e))
	}
	switch {
	case m.violation != nil:
	case kind == judge.State:
		if m.premise.holds(e) && !m.condition.holds(e) {
			m.violation = m.explain(e)
		}
	case kind == judge.Liveness && m.claim.Temporal != judge.Terminates:
		held := m.condition.holds(e)
		m.everHeld, m.pending = m.everHeld || held, !held && (m.pending || m.premise.holds(e))
	case kind == judge.Step && e.rounds > 0 && (!e.restarts || !m.claim.Change.ExceptRestarts):
		m.judgeChanges(e)
	case kind == judge.Cost && e.rounds > 0:
		m.spend(e)
	}
}

func (m *monitor) judgeChanges(e *execution) {
	change := m.claim.Change
	if m.views == nil {
		m.views = make([]kernel.Value, len(e.nodes))
	}
	for _, c := range e.changes {
		before := m.views[c.position]
		if before == nil || e.whole != nil { // A node that wakes does not begin where its last step left it.
			before = e.calls.View(change.View, c.before)
		}
		m.views[c.position] = e.calls.View(change.View, e.nodes[c.position])
		if failure := e.calls.Change(change, before, m.views[c.position]); failure != nil {
			m.violation = &judge.Violation{Step: e.rounds, Nodes: []int{c.position}, Message: failure.Error()}
			return
		}
	}
}

func (m *monitor) spend(e *execution) {
	bound := m.claim.Cost
	if bound.Phase != nil && bound.Phase(e.rounds) != m.phase {
		m.spent, m.phase = 0, bound.Phase(e.rounds)
	}
	if bound.Measure == judge.Rounds {
		m.spent++
	} else {
		m.spent += len(e.loaded)
	}
	if m.spent > m.peak {
		m.peak, m.peakPhase = m.spent, m.phase
	}
}

// recur takes in a state, already observed, that the run is in again and again: its end, or one of its loop.
func (m *monitor) recur(e *execution, lasso bool) {
	switch claim := m.claim; {
	case claim.Kind == judge.End:
		if !m.premise.holds(e) {
			return
		}
		m.exercised = true
	case claim.Kind != judge.Liveness || lasso && claim.Temporal == judge.Terminates:
		return
	}
	if m.condition.holds(e) {
		m.heldInLoop = true
	} else if m.failure == nil {
		m.failure = m.explain(e)
	}
}

// explain has judge say how the condition fails in the current state.
func (m *monitor) explain(e *execution) *judge.Violation {
	invariant := judge.Claim{Name: m.claim.Name, Kind: judge.State, Condition: m.claim.Condition}
	found, err := invariant.Judge(m.sys, kernel.Run{Steps: []kernel.Step{{State: e.state()}}})
	if err != nil {
		panic(err)
	}
	if found == nil {
		panic(&kernel.ModelError{Cause: "property " + m.claim.Name + " is impure: it fails and holds in one state"})
	}
	found.Step = e.rounds
	return found
}

// conclude judges what only the whole run shows. The ending is nil if the run was cut short.
func (m *monitor) conclude(e *execution, end *ending) {
	var found *judge.Violation
	switch kind := m.claim.Kind; {
	case kind == judge.Cost:
		found = m.overspent(e, end)
	case end == nil:
	case kind == judge.End && end.lasso:
		found = m.endless(end, "the run never ends, and again and again ")
	case kind == judge.End:
		found = m.failure
	case kind == judge.Liveness:
		found = m.livenessViolation(end)
	}
	if found != nil {
		m.violation, found.Step = found, e.rounds
	}
}

func (m *monitor) endless(end *ending, prefix string) *judge.Violation {
	if m.failure == nil {
		return nil
	}
	return &judge.Violation{Endless: end.lasso, Nodes: m.failure.Nodes, Message: prefix + m.failure.Message}
}

func (m *monitor) livenessViolation(end *ending) *judge.Violation {
	switch shape := m.claim.Temporal; {
	case shape == judge.Terminates && end.lasso:
		return &judge.Violation{Endless: true, Nodes: end.busyNodes(), Message: "the run repeats for ever"}
	case shape == judge.Terminates:
		return m.endless(end, "the run ends, but ")
	case shape == judge.EventuallyAlways:
		return m.endless(end, "it never comes to hold for good: ")
	case m.heldInLoop:
	case shape == judge.AlwaysEventually:
		return m.endless(end, "from some point on it never holds: ")
	case shape == judge.Eventually && !m.everHeld:
		return m.endless(end, "it never comes true: ")
	case shape == judge.LeadsTo && m.pending:
		return m.endless(end, "its premise came true, but it never follows: ")
	}
	return nil
}

func (m *monitor) overspent(e *execution, end *ending) *judge.Violation {
	bound := m.claim.Cost
	least, most := bound.Limits(e.instance)
	grows := end != nil && end.lasso && (end.sends || bound.Measure == judge.Rounds)
	violation := func(endless bool, format string, args ...any) *judge.Violation {
		return &judge.Violation{Endless: endless, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case grows && most < math.MaxInt:
		return violation(true, "the run never ends, so its %s pass the bound of %d", bound.Measure, most)
	case m.peak > most && bound.Phase != nil:
		return violation(false, "phase %d takes %d %s, above the bound of %d", m.peakPhase, m.peak, bound.Measure, most)
	case m.peak > most:
		return violation(false, "the run takes %d %s, above the bound of %d", m.peak, bound.Measure, most)
	case m.peak < least && !grows && end != nil:
		return violation(end.lasso, "the run takes %d %s, below the bound of %d", m.peak, bound.Measure, least)
	}
	return nil
}
