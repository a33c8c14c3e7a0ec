package tables

import (
	"encoding/binary"
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Condition is a judge.Condition with its views and results memoised.
type Condition struct {
	*judge.Condition
	index int
	views interner[kernel.Value]
}

// Condition returns the memoised form of a condition, or nil for nil.
func (t *Tables) Condition(plain *judge.Condition) *Condition {
	t.mu.Lock()
	defer t.mu.Unlock()
	if plain != nil && t.conditions[plain] == nil {
		t.conditions[plain] = &Condition{Condition: plain, index: len(t.conditions)}
	}
	return t.conditions[plain]
}

// View returns the number of the view that a condition has of a node's state. Equal views have equal numbers, at
// whatever position.
func (c *Evaluator) View(condition *Condition, position int, local uint32) uint32 {
	e, key := c.t.entry(position, local), uint32(factView+factKinds*condition.index)
	if number, known := e.facts.get(key); known {
		return number
	}
	view := callComparable(c, "a property's view", func() kernel.Value { return condition.See(e.value) })
	if c.t.auditor != nil {
		c.t.auditor.View(condition.Condition, e.value, c.poll)
	}
	number := condition.views.intern(c, view, func() (kernel.Value, int) { return view, sizeOf(view) })
	return c.t.slots[position].remember(c, &e.facts, key, number)
}

type verdict struct {
	holds bool
	reads judge.Reads
}

// mostVerdictBytes bounds an evaluator's memo of conditions, for those that seldom see the same views twice.
const mostVerdictBytes = 2 << 20

// Holds reports whether a condition is true of a state, and what it read to tell.
func (c *Evaluator) Holds(condition *Condition, v Vector) (bool, judge.Reads) {
	t := c.t
	health := t.conditionsOf(v).Health
	views := c.views[:0]
	for position, local := range v[:t.nodes] {
		views = append(views, c.View(condition, position, local))
	}
	if condition.Shared != nil && !c.reuse.keeps(v[t.SharedSlot()]) {
		scene := &c.fleeting.scene
		c.views, c.effect, c.Fleeting = views, max(c.effect, Called), true
		c.setScene(scene, condition, v, views)
		holds := condition.Ask(scene) == nil
		c.audit(condition, scene)
		return holds, scene.Reads
	}
	for position, view := range views {
		if health[position] != kernel.Crashed {
			views = append(views, view)
		}
	}
	c.views = views
	placed, counted := views[:t.nodes], views[t.nodes:]
	slices.Sort(counted)

	// A call that only counted speaks for every state with these counts. A call that read more shows that every call
	// with these counts does, and then the key is all that it can see.
	var revoked uint32
	if condition.Monitor != nil || len(t.conditionsOf(v).Revoked) > 0 {
		revoked = 2 + 2*v[t.ControlSlot()]
	}
	key := c.verdictKey(condition, v, revoked, counted)
	found, known := c.verdicts[string(key)]
	if !known {
		found = c.evaluate(condition, v, placed)
		c.keepVerdict(key, found)
	}
	if found.reads != 0 {
		key = c.verdictKey(condition, v, 1+2*v[t.ControlSlot()], placed)
		if known {
			if found, known = c.verdicts[string(key)]; known {
				return found.holds, found.reads
			}
			found = c.evaluate(condition, v, placed)
		}
		c.keepVerdict(key, found)
	}
	return found.holds, found.reads
}

func (c *Evaluator) verdictKey(condition *Condition, v Vector, environment uint32, views []uint32) []byte {
	key := binary.AppendUvarint(binary.AppendUvarint(c.key[:0], uint64(condition.index)), uint64(environment))
	if condition.Shared != nil {
		key = binary.AppendUvarint(key, uint64(v[c.t.SharedSlot()]))
	}
	for _, view := range views {
		key = binary.AppendUvarint(key, uint64(view))
	}
	c.key = key
	return key
}

func (c *Evaluator) keepVerdict(key []byte, found verdict) {
	const overhead = 40
	if c.verdicts == nil {
		c.verdicts = map[string]verdict{}
	}
	if len(c.verdicts)*(len(key)+overhead) > mostVerdictBytes {
		clear(c.verdicts)
	}
	c.verdicts[string(key)] = found
}

func (c *Evaluator) evaluate(condition *Condition, v Vector, placed []uint32) verdict {
	var scene judge.Scene
	c.setScene(&scene, condition, v, placed)
	found := callComparable(c, "a property's check", func() verdict {
		seen := scene
		holds := condition.Ask(&seen) == nil
		return verdict{holds, seen.Reads}
	})
	seen := &c.fleeting.scene
	*seen = scene
	seen.Reads = found.reads
	c.audit(condition, seen)
	seen.Views = nil // The call that is kept for repeating has them.
	return found
}

func (c *Evaluator) setScene(scene *judge.Scene, condition *Condition, v Vector, placed []uint32) {
	t := c.t
	e := t.conditionsOf(v)
	*scene = judge.Scene{
		Instance: t.sys.Instance(), Views: slices.Grow(scene.Views[:0], len(placed)), Health: e.Health, Severed: e.Severed,
		Revoked: condition.Revoked(t.sys, e.Revoked), Watched: condition.Watched(t.sys, e.Watched), Traitors: e.Traitors,
	}
	if condition.Shared != nil {
		scene.Shared = c.shared(v[t.SharedSlot()])
	}
	for _, view := range placed {
		scene.Views = append(scene.Views, condition.views.at(view))
	}
}

// audit follows a call of a condition's check.
func (c *Evaluator) audit(condition *Condition, scene *judge.Scene) {
	if c.tally.Reads |= scene.Reads; c.t.auditor != nil {
		c.t.auditor.Check(condition.Condition, scene, c.poll)
	}
}
