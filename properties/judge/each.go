package judge

import (
	"errors"
	"slices"
	"strings"
)

// EachNode is the shape of a claim that its Each holds of every node that does not crash.
const EachNode Temporal = "each-node"

// Compound reports whether a liveness claim is more than one of the simple shapes.
func (c *Claim) Compound() bool { return c.Temporal == EachNode || c.Temporal == LTL }

// WithConditions returns the claim with each of its conditions changed, those in its formula and its Each included.
func (c Claim) WithConditions(change func(*Condition) *Condition) Claim {
	changed := map[*Condition]*Condition{nil: nil}
	once := func(condition *Condition) *Condition {
		if _, known := changed[condition]; !known {
			changed[condition] = change(condition)
		}
		return changed[condition]
	}
	c.Condition, c.Premise, c.Formula = once(c.Condition), once(c.Premise), c.Formula.mapped(once)
	if c.Each != nil {
		c.Each = new(c.Each.WithConditions(once))
	}
	return c
}

// Conditions lists all that the claim reads.
func (c *Claim) Conditions() (all []*Condition) {
	c.WithConditions(func(condition *Condition) *Condition { all = append(all, condition); return condition })
	return all
}

// Signals lists those that the claim awaits. It is vacuous unless each of them occurs.
func (c *Claim) Signals() (signals []*Signal) {
	for _, condition := range c.Conditions() {
		if condition.Awaits != nil {
			signals = append(signals, condition.Awaits)
		}
	}
	return signals
}

func (c *Claim) ofOneNode() []*Condition {
	return slices.DeleteFunc(c.Conditions(), func(condition *Condition) bool { return !condition.OfOneNode })
}

// Quantified returns a liveness claim as it is, or claims it of each node if it speaks of one.
func (c Claim) Quantified() Claim {
	own := c.ofOneNode()
	if len(own) == 0 {
		return c
	}
	if slices.ContainsFunc(own, func(other *Condition) bool { return other.State != own[0].State }) {
		c.Err = errors.New("each ThisNode in it speaks of the same node, so all must take the same type")
	}
	// Unbound, the premise is that some node meets it, which keeps the claim from being vacuous.
	return Claim{Name: c.Name, Statement: c.Statement, Kind: Liveness, Temporal: EachNode, Premise: c.Premise, Each: &c, Err: c.Err}
}

// Cases returns the claims that one comes to on n nodes: one for each node if it speaks of each, and else itself.
func (c *Claim) Cases(n int) []Claim {
	if c.Temporal != EachNode {
		return []Claim{*c}
	}
	cases := make([]Claim, n)
	for position := range cases {
		bound := c.Each.WithConditions(func(condition *Condition) *Condition { return condition.at(position) })
		bound.Name, bound.AlmostSurely = c.Name, c.AlmostSurely
		// A crash is for good, so a node is excused if its goal counts as met from then on.
		if bound.Formula == nil {
			bound.Condition = bound.Condition.orExcused(position)
		} else {
			never := *c.ofOneNode()[0]
			never.Check = func(*Scene) error { return errRunning }
			crashes := &Formula{Operator: Finally, Operands: []*Formula{{Operator: Atom, Condition: never.orExcused(position)}}}
			bound.Formula = &Formula{Operator: Or, Operands: []*Formula{bound.Formula, crashes}}
		}
		cases[position] = bound
	}
	return cases
}

var (
	errRunning  = errors.New("the node has not crashed")
	errThisNode = errors.New("the node does not satisfy it")
)

// at binds a condition of one node to a position.
func (c *Condition) at(position int) *Condition {
	if !c.OfOneNode {
		return c
	}
	bound := *c
	bound.Check = func(scene *Scene) error {
		if scene.Reads |= ReadsPositions; scene.Views[position] != true {
			return errThisNode
		}
		return nil
	}
	return &bound
}

// orExcused also holds once the node has crashed, or if the condition does not speak of its kind.
func (c *Condition) orExcused(position int) *Condition {
	either := *c
	either.Check = func(scene *Scene) error {
		failure := c.Check(scene)
		if scene.Reads |= ReadsPositions; scene.Crashed(position) || c.OfOneNode && scene.Views[position] == (Absent{}) {
			return nil
		}
		return failure
	}
	return &either
}

// eachNode blames the first node of which the claim is false.
func (t *trial) eachNode(forever int) *Violation {
	for position, one := range t.claim.Cases(len(t.run.Last().Nodes)) {
		if found := (&trial{claim: &one, sys: t.sys, run: t.run}).temporal(forever); found != nil {
			found.Message = strings.TrimSuffix(found.Message, ": "+errThisNode.Error())
			if found.Nodes = []int{position}; one.Formula != nil {
				found.Message = "the run does not satisfy: " + t.claim.Each.Formula.String()
			}
			return found
		}
	}
	return nil
}
