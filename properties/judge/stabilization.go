package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model/kernel"
)

// InTheLimit reports whether the claim speaks only of what a run comes to, whatever happened on the way. Only such a
// claim can be a part of self-stabilization.
func (c *Claim) InTheLimit() bool {
	return c.Kind == End || slices.Contains([]Temporal{Terminates, EventuallyAlways, AlwaysEventually}, c.Temporal)
}

// SelfStabilization claims that the parts hold from every start state. Unless they are all about endless runs, it also
// claims a fixed point, and each of them then comes down to its condition there. See also [Claim.Companions].
func SelfStabilization(name string, parts []Claim) Claim {
	all := &Condition{View: func(state kernel.Value) kernel.Value { return state }}
	whole := Claim{Name: name, Kind: Liveness, Temporal: Terminates, Condition: all, FromAnyState: true}
	for _, part := range parts {
		if whole.Err = errors.Join(whole.Err, part.Err); !part.InTheLimit() {
			whole.Err = errors.Join(whole.Err, fmt.Errorf("%s is not an end condition, nor about what a run comes to", part.Name))
		} else if part.FromAnyState {
			whole.Parts = append(whole.Parts, part.Parts...)
		} else {
			whole.Parts = append(whole.Parts, part)
		}
	}
	whole.Statement = "from every state, every run reaches a fixed point"
	if len(parts) > 0 && !slices.ContainsFunc(parts, func(c Claim) bool { return c.Kind == End || c.Temporal == Terminates }) {
		whole.Temporal, whole.Statement = EventuallyAlways, "from every state, every fair run comes to stay among states"
	}
	var names []string
	var joined []Claim
	for _, part := range whole.Parts {
		if part.Condition == nil {
			continue
		}
		if names = append(names, part.Name); whole.joins(part) {
			joined = append(joined, part)
			all.expect(part.Condition)
			all.expect(part.Premise)
		}
		// A claim of termination judges nothing by its premise, but is vacuous until some end meets it.
		if whole.Premise == nil {
			whole.Premise = part.Premise
		}
	}
	if names != nil {
		whole.Statement += " with " + strings.Join(names, ", ")
	}
	all.Check = func(scene *Scene) error {
		for _, part := range joined {
			if part.Premise != nil && part.Premise.checkWithin(scene) != nil {
				continue
			}
			if failure := part.Condition.checkWithin(scene); failure != nil {
				return failure
			}
		}
		return nil
	}
	return whole
}

func (c *Claim) joins(part Claim) bool {
	return c.Temporal == Terminates || part.Temporal == EventuallyAlways
}

// Companions returns the claims to check beside one of self-stabilization, for what one claim cannot say: that each
// further premise is met at some fixed point, and that a condition recurs in a run that never settles.
func (c *Claim) Companions() (companions []Claim) {
	met := []*Condition{nil, c.Premise}
	for _, part := range c.Parts {
		if !c.joins(part) {
			companions = append(companions, part)
		} else if !slices.Contains(met, part.Premise) {
			// The whole is listed first, so a violation is in its name.
			part.Name = c.Name + "/" + part.Name
			met, companions = append(met, part.Premise), append(companions, part)
		}
	}
	return companions
}

// expect takes on the types that another condition expects.
func (c *Condition) expect(other *Condition) {
	if other != nil && other.State != nil {
		c.State = other.State
	}
	if other != nil && other.Shared != nil {
		c.Shared = other.Shared
	}
}

// checkWithin asks the condition about a scene whose views are whole states.
func (c *Condition) checkWithin(whole *Scene) error {
	scene := *whole
	scene.Views = make([]kernel.Value, len(whole.Views))
	for position, state := range whole.Views {
		scene.Views[position] = c.View(state)
	}
	failure := c.Check(&scene)
	whole.Reads |= scene.Reads
	return failure
}
