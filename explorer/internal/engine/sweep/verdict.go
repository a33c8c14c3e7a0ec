package sweep

import (
	"math"

	"github.com/recount-checker/recount/properties/judge"
)

// verdict is what judge would say of a run, without the words.
type verdict struct {
	// violated holds the claims that are violated soonest, which is after so many steps.
	violated  claimSet
	steps     int
	exercised claimSet
}

func (v *verdict) blame(claims claimSet, steps int) {
	switch {
	case claims == 0:
	case v.violated == 0 || steps < v.steps:
		v.violated, v.steps = claims, steps
	case steps == v.steps:
		v.violated |= claims
	}
}

// runLimits is what the plan allows the runs on one network, root and range of UIDs.
type runLimits struct {
	// rounds is 0 until the runLimits is known.
	rounds int
	costs  []costLimit
}

type costLimit struct {
	*judge.CostBound
	claim       claimSet
	least, most int
}

// judge judges the run in the history.
func (t *tabled) judge(allowed *runLimits) verdict {
	h, rules := &t.history, t.rules
	v := verdict{exercised: rules.neverVacuous}
	forever := h.length // The states from here on recur, unless the run was cut short.
	if h.stop == looped {
		forever = h.loopStart
	}
	var now truth
	var ever, pending, sometimesInLoop, failsInLoop claimSet
	for step, flags := range h.flags[:h.length+1] {
		if flags&(visible|illegal) == 0 && step != 0 && step != forever {
			continue
		}
		if flags&illegal != 0 && v.violated == 0 {
			v.blame(t.forbidding(step), step)
		}
		if flags&visible != 0 || step == 0 {
			now = t.automaton.watched.ask(h.row(step), &t.placement)
			v.blame(rules.invariants&now.premised&^now.holds, step)
			v.exercised |= rules.watched & now.premised &^ (rules.sometimes &^ now.holds)
			ever, pending = ever|now.holds, (pending|now.premised)&^now.holds
		}
		if step >= forever {
			sometimesInLoop, failsInLoop = sometimesInLoop|now.holds, failsInLoop|^now.holds
		}
	}
	if h.stop == ended || h.stop == looped {
		v.blame(rules.eventually&^ever|rules.leadsTo&pending&^sometimesInLoop|
			rules.eventuallyAlways&failsInLoop|rules.alwaysEventually&^sometimesInLoop, h.length)
		t.judgeEnd(&v, forever)
	}
	for i := range allowed.costs {
		if limit := &allowed.costs[i]; t.breaks(limit) {
			v.blame(limit.claim, h.length)
		}
	}
	return v
}

func (t *tabled) forbidding(step int) (claims claimSet) {
	before := t.history.row(step - 1)
	for position, c := range t.history.row(step) {
		if c&illegal != 0 {
			claims |= t.automaton.forbidding(before[position], c)
		}
	}
	return claims
}

func (t *tabled) judgeEnd(v *verdict, forever int) {
	h, rules := &t.history, t.rules
	if h.stop == looped {
		v.blame(rules.terminates, h.length)
	}
	for step := forever; step <= h.length; step++ {
		last := t.automaton.final.ask(h.row(step), &t.placement)
		v.blame(rules.final&last.premised&^last.holds, h.length)
		v.exercised |= rules.ends & last.premised
	}
}

func (t *tabled) breaks(limit *costLimit) bool {
	h := &t.history
	spent := h.messages
	if limit.Measure == judge.Rounds {
		spent = h.length
	}
	if limit.Phase != nil {
		spent = t.dearestPhase(limit, h)
	}
	grows := false
	if h.stop == looped {
		for _, sent := range h.sent[h.loopStart+1 : h.length+1] {
			grows = grows || sent > 0 || limit.Measure == judge.Rounds
		}
	}
	return spent > limit.most || grows && limit.most < math.MaxInt ||
		spent < limit.least && !grows && (h.stop == ended || h.stop == looped)
}

func (t *tabled) dearestPhase(limit *costLimit, h *history) (most int) {
	phases := &t.phases[limit.claim.first()]
	for len(*phases) < h.length {
		*phases = append(*phases, limit.Phase(len(*phases)+1))
	}
	total, phase := 0, 0
	for i, sent := range h.sent[1 : h.length+1] {
		if (*phases)[i] != phase {
			total, phase = 0, (*phases)[i]
		}
		if limit.Measure == judge.Rounds {
			sent = 1
		}
		total += sent
		most = max(most, total)
	}
	return most
}
