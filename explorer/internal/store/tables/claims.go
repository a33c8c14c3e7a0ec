package tables

import (
	"fmt"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// claims are those of the plan that a search decides, by when they are judged.
type claims struct{ states, ends, steps []claim }

type claim struct {
	*judge.Claim
	index              int
	condition, premise *Condition
}

func newClaims(t *Tables) (all claims) {
	for i := range t.job.Plan.Claims {
		plain := &t.job.Plan.Claims[i]
		memoised := claim{plain, i, t.Condition(plain.Condition), t.Condition(plain.Premise)}
		switch plain.Kind {
		case judge.State, judge.Sometimes:
			all.states = append(all.states, memoised)
		case judge.End:
			all.ends = append(all.ends, memoised)
		case judge.Step:
			all.steps = append(all.steps, memoised)
		default:
		}
	}
	return all
}

// JudgedSlots lists the slots that Judge reads.
func (t *Tables) JudgedSlots() []int {
	var slots []int
	for _, c := range t.claims.states {
		if c.condition.Shared != nil || c.premise != nil && c.premise.Shared != nil {
			return span(0, t.SharedSlot()+1)
		}
		slots = span(0, t.ControlSlot()+1)
	}
	return slots
}

// JudgedViews appends all that Judge can see of a node's state. It may panic with the user's code.
func (c *Evaluator) JudgedViews(views []uint32, position int, local uint32) []uint32 {
	for i := range c.t.claims.states {
		for _, condition := range [...]*Condition{c.t.claims.states[i].premise, c.t.claims.states[i].condition} {
			if condition != nil {
				views = append(views, c.View(condition, position, local))
				c.Digest = Absorb(c.Digest, uint64(views[len(views)-1]))
			}
		}
	}
	return views
}

// Judge returns the first claim of kind State that a state violates, or None. It records which claims the state
// exercises, those of kind Sometimes among them.
func (c *Evaluator) Judge(v Vector) (int, error) {
	for i := range c.t.claims.steps {
		c.exercise(&c.t.claims.steps[i])
	}
	return c.judge(c.t.claims.states, v)
}

// JudgeEnd is Judge for the claims of kind End, in a state that is an end.
func (c *Evaluator) JudgeEnd(v Vector) (int, error) {
	c.tally.Ends = true
	return c.judge(c.t.claims.ends, v)
}

func (c *Evaluator) judge(claims []claim, v Vector) (int, error) {
	j := &c.judging
	if j.run == nil {
		j.run = func() {
			for len(j.claims) > 0 && !c.violates(&j.claims[0], j.state) {
				j.claims = j.claims[1:]
			}
		}
	}
	j.claims, j.state = claims, v
	if err := kernel.Guard(j.run); err != nil {
		return None, j.claims[0].blame(err)
	} else if len(j.claims) > 0 {
		return j.claims[0].index, nil
	}
	return None, nil
}

// judging is as an expansion is. Its claims are those not yet found to hold.
type judging struct {
	claims []claim
	state  Vector
	run    func()
}

func (m *claim) blame(err error) *kernel.ModelError {
	return &kernel.ModelError{Cause: fmt.Sprintf("property %s: %v", m.Name, err)}
}

func (c *Evaluator) violates(claim *claim, v Vector) bool {
	if claim.premise != nil && !c.holdsInDigest(claim.premise, v) {
		return false
	}
	holds := c.holdsInDigest(claim.condition, v)
	if holds || claim.Kind != judge.Sometimes {
		c.exercise(claim)
	}
	return !holds && claim.Kind != judge.Sometimes
}

func (c *Evaluator) holdsInDigest(condition *Condition, v Vector) bool {
	holds, _ := c.Holds(condition, v)
	var digest uint64
	for _, view := range c.views[:c.t.nodes] {
		digest = 31*digest + uint64(view)
	}
	if c.Digest = Absorb(c.Digest, digest); holds {
		c.Digest++
	}
	return holds
}

func (c *Evaluator) exercise(claim *claim) {
	if !c.exercised[claim.index] {
		c.exercised[claim.index] = true
		c.tally.Exercised.Add(claim.Name)
	}
}

// judgeStep returns the first claim of kind Step that a step from the evaluator's source violates, or None.
func (c *Evaluator) judgeStep(label *lts.Label, to Vector) int {
	first := None
	for position := c.first; position < c.last; position++ {
		before := c.from[position]
		if special := label.Before != nil || label.Resets; special && position == label.Process {
			first = Earlier(first, c.firstRefusing(label.Resets, c.before(label, position), c.t.Value(position, to[position])))
		} else if before != to[position] {
			first = Earlier(first, c.judgeChange(position, before, to[position]))
		}
	}
	return first
}

// Earlier returns the earlier of two claims, either of which may be None.
func Earlier(a, b int) int { return int(min(uint(a), uint(b))) }

func (c *Evaluator) judgeChange(position int, before, after uint32) int {
	e := c.t.entry(position, before)
	if first, known := e.changes.get(after); known {
		return int(first) - 1
	}
	first := c.firstRefusing(false, e.value, c.t.Value(position, after))
	c.t.slots[position].remember(c, &e.changes, after, uint32(first+1))
	return first
}

func (c *Evaluator) firstRefusing(restart bool, before, after kernel.Value) int {
	for _, claim := range c.t.claims.steps {
		accepted := false
		if err := kernel.Guard(func() {
			accepted = callComparable(c, "its view or check", func() bool { return claim.Change.Judge(restart, before, after) == nil })
		}); err != nil {
			panic(claim.blame(err))
		}
		if !accepted {
			return claim.index
		}
	}
	return None
}
