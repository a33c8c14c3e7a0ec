package sweep

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
)

// tabled runs and judges instances on tables. Its methods panic with the user's code, and when they give up.
type tabled struct {
	job       *job.Job
	rules     *claimsByKind
	automaton *automaton
	wiring    wiring
	placement placement
	history   history

	// limitsByRoot is by root, for the wiring's network and these extreme UIDs.
	limitsByRoot    []runLimits
	least, greatest model.UID
	// phases holds the phase of each round, by claim.
	phases [][]int

	quickTally quickTally
}

func newTabled(j *job.Job, calls *syncrun.Caller, rules *claimsByKind, n int, room capacity) *tabled {
	t := &tabled{
		job: j, rules: rules, automaton: newAutomaton(j.Plan, calls, rules, n, room), history: history{n: n},
		limitsByRoot: make([]runLimits, n), phases: make([][]int, len(rules.claims)),
	}
	t.wiring.automaton = t.automaton
	t.history.grow()
	return t
}

// place moves on to an instance, and returns what it is allowed.
func (t *tabled) place(instance model.Instance) *runLimits {
	on, uids := &t.placement, instance.UIDs
	least, greatest := slices.Min(uids), slices.Max(uids)
	extremes := 0
	for position, uid := range uids {
		if uid == least {
			on.least, extremes = position, extremes+1
		}
		if uid == greatest {
			on.greatest, extremes = position, extremes+1
		}
	}
	on.Instance, on.tied = instance, extremes > 2
	if instance.Network != t.wiring.network || least != t.least || greatest != t.greatest {
		t.least, t.greatest = least, greatest
		for root := range t.limitsByRoot {
			t.limitsByRoot[root].rounds = 0
		}
	}
	if instance.Network != t.wiring.network {
		t.wiring.lay(instance.Network)
	}
	allowed := &t.limitsByRoot[instance.Root]
	if allowed.rounds == 0 {
		t.allow(allowed)
	}
	return allowed
}

func (t *tabled) allow(allowed *runLimits) {
	allowed.costs = allowed.costs[:0]
	for rest := t.rules.costs; rest != 0; rest &= rest - 1 {
		limit := costLimit{CostBound: t.rules.claims[rest.first()].Cost, claim: 1 << rest.first()}
		limit.least, limit.most = limit.Limits(&t.placement.Instance)
		allowed.costs = append(allowed.costs, limit)
	}
	allowed.rounds = t.job.RoundLimit(&t.placement.Instance)
}

// try adds an instance to the quick tally. It returns false instead if the instance would be the range's new finding.
func (t *tabled) try(index uint64, instance model.Instance, p *instanceRange) bool {
	h, allowed := &t.history, t.place(instance)
	h.flags[0] = t.wiring.begin(&t.placement.Instance, h.row(0))
	h.run(&t.wiring, min(allowed.rounds, p.mostRounds()))
	var v verdict
	if h.length >= 0 {
		v = t.judge(allowed)
	}
	if v.violated != 0 && p.improves(v.steps, v.violated.first()) {
		return false
	}
	if p.maxSteps < 0 {
		t.enter(index, v, &p.tally)
	}
	return true
}

func (t *tabled) enter(index uint64, v verdict, tally *job.Coverage) {
	h, a, l := &t.history, t.automaton, &t.quickTally
	l.exercised, l.mostSteps = l.exercised|v.exercised, max(l.mostSteps, h.length+1)
	if l.kinds != 1<<len(a.kinds)-1 {
		for round := range h.length {
			for _, c := range h.row(round) {
				l.kinds |= a.locals[c.local()].kinds
			}
		}
	}
	switch h.stop {
	case ended:
		l.messages.add(index, uint64(h.messages))
		l.rounds.add(index, uint64(h.length))
	case pruned:
		first := len(a.plan.Bounds)
		for _, c := range h.row(h.length + 1) {
			if c&beyond != 0 {
				first = min(first, a.locals[c.local()].bound)
			}
		}
		tally.LeavePruned(t.rules.claims, h.n, a.plan.Bounds[first].Name, h.length)
	case cut:
		leaveAll(tally, t.rules.claims, h.length)
	case looped:
	}
}

// flush moves the quick tally into a tally.
func (t *tabled) flush(tally *job.Coverage) {
	t.quickTally.addTo(tally, t.rules.claims, t.automaton.kinds)
	t.quickTally = quickTally{}
}
