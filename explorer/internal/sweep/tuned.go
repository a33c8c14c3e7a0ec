package sweep

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/single"
	"github.com/recount-checker/recount/model"
)

// tuned runs and judges instances on tables. Its methods panic with the user's code, and when they give up.
type tuned struct {
	job       *job.Job
	rules     *rulebook
	automaton *automaton
	circuit   circuit
	placement placement
	history   history

	// allowances is by root, for the circuit's network and these extreme UIDs.
	allowances      []allowance
	least, greatest model.UID
	// phases holds the phase of each round, by claim.
	phases [][]int

	ledger ledger
}

func newTuned(j *job.Job, calls *single.Caller, rules *rulebook, n int, room capacity) *tuned {
	t := &tuned{
		job: j, rules: rules, automaton: newAutomaton(j.Plan, calls, rules, n, room), history: history{n: n},
		allowances: make([]allowance, n), phases: make([][]int, len(rules.claims)),
	}
	t.circuit.automaton = t.automaton
	t.history.grow()
	return t
}

// place moves on to an instance, and returns what it is allowed.
func (t *tuned) place(instance model.Instance) *allowance {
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
	if instance.Network != t.circuit.network || least != t.least || greatest != t.greatest {
		t.least, t.greatest = least, greatest
		for root := range t.allowances {
			t.allowances[root].rounds = 0
		}
	}
	if instance.Network != t.circuit.network {
		t.circuit.lay(instance.Network)
	}
	allowed := &t.allowances[instance.Root]
	if allowed.rounds == 0 {
		t.allow(allowed)
	}
	return allowed
}

func (t *tuned) allow(allowed *allowance) {
	allowed.costs = allowed.costs[:0]
	for rest := t.rules.costs; rest != 0; rest &= rest - 1 {
		limit := costLimit{CostBound: t.rules.claims[rest.first()].Cost, claim: 1 << rest.first()}
		limit.least, limit.most = limit.Limits(&t.placement.Instance)
		allowed.costs = append(allowed.costs, limit)
	}
	allowed.rounds = t.job.RoundLimit(&t.placement.Instance)
}

// try adds an instance to the ledger. It returns false instead if the instance would be the piece's new finding.
func (t *tuned) try(index uint64, instance model.Instance, p *piece) bool {
	h, allowed := &t.history, t.place(instance)
	h.flags[0] = t.circuit.begin(&t.placement.Instance, h.row(0))
	h.run(&t.circuit, min(allowed.rounds, p.mostRounds()))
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

func (t *tuned) enter(index uint64, v verdict, tally *job.Tally) {
	h, a, l := &t.history, t.automaton, &t.ledger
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

// flush moves the ledger into a tally.
func (t *tuned) flush(tally *job.Tally) {
	t.ledger.addTo(tally, t.rules.claims, t.automaton.kinds)
	t.ledger = ledger{}
}
