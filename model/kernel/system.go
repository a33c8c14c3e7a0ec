package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Kind names a model of computation. Traces store it.
type Kind string

// The models of computation.
const (
	KindSync    Kind = "synchronous"
	KindAsync   Kind = "asynchronous"
	KindMachine Kind = "machine"
	KindField   Kind = "field"
)

// Signature is what a program declares about itself.
type Signature struct {
	Kind  Kind
	Knows model.Knowledge
	// State is the type of a node's state. Message and Shared are nil where the model has none.
	State, Message, Shared reflect.Type
	_                      struct{}
}

// Program is an algorithm with its types erased. The function fields of each implementation call the user's code, and
// so may panic: run them under [Guard].
type Program interface {
	Signature() Signature
	rules(instance *model.Instance, setting model.Setting) (rules, error)
}

// rules are one model's semantics on one instance. Its methods may panic with the user's code.
type rules interface {
	starts() iter.Seq[Action]
	// actions lists the enabled actions in a fixed order, faults last.
	actions(*State) []Action
	// apply takes the start when the state is nil.
	apply(*State, Action, *Coins) (next *State, sent []Sent, enabled bool)
	ended(*State) bool
}

// Bound is a constraint on each node's state that keeps a model finite.
type Bound struct {
	Name   string
	Within func(state Value) bool
	_      struct{}
}

// System is a program on one instance in one setting. It is safe for concurrent use. Its methods return a
// [ModelError] when the user's code is at fault.
type System struct {
	program   Program
	instance  model.Instance
	setting   model.Setting
	bounds    []Bound
	rules     rules
	decisions []*Decision
}

// NewSystem refuses a setting that the program's model does not have. It copies the instance's UIDs.
func NewSystem(program Program, instance model.Instance, setting model.Setting, bounds ...Bound) (*System, error) {
	if err := errors.Join(instance.Validate(), setting.Validate()); err != nil {
		return nil, err
	}
	if kind := program.Signature().Kind; kind != KindAsync {
		if setting.Channels == model.Unordered || setting.Initiators == model.AnySubset || setting.ChannelBound > 0 {
			return nil, fmt.Errorf("unordered or bounded channels and a choice of initiators are for asynchronous "+
				"algorithms, and this one's model is %q", kind)
		}
	}
	instance.UIDs = slices.Clone(instance.UIDs)
	setting.Fairness = cmp.Or(setting.Fairness, model.WeakFairness)
	sys := &System{program: program, instance: instance, setting: setting, bounds: bounds}
	var err error
	if sys.rules, err = program.rules(&sys.instance, setting); err != nil {
		return nil, err
	}
	return sys, nil
}

// Program returns the system's program.
func (y *System) Program() Program { return y.program }

// Instance returns the system's instance. Do not change it.
func (y *System) Instance() *model.Instance { return &y.instance }

// Setting returns the system's setting.
func (y *System) Setting() model.Setting { return y.setting }

// Bounds returns the constraints on node states.
func (y *System) Bounds() []Bound { return y.bounds }

// Actions lists the actions enabled in a state, in a fixed order with faults last.
func (y *System) Actions(s *State) (actions []Action, err error) {
	err = Guard(func() { actions = y.rules.actions(s) })
	return actions, err
}

// Task is [Action.Task] on the system's channels.
func (y *System) Task(a Action) (Task, bool) {
	task, forced := a.Task()
	if y.setting.Channels == model.Unordered {
		task.Message = a.Message
	}
	return task, forced
}

// Idle reports whether an enabled action takes, sends and changes nothing, however its coins fall. Such an action
// does not keep a run from ending, and neither enables nor discharges its task.
func (y *System) Idle(s *State, a Action) (bool, error) {
	if _, forced := a.Task(); !forced || a.Verb == Deliver {
		return false, nil
	}
	for coins := range AllCoins() {
		if step, err := y.Apply(s, a, coins); err != nil || len(step.Sent) > 0 || !step.State.Equal(s) {
			return false, err
		}
	}
	return true, nil
}

// Tasks lists, without repeats, the units of fairness that are enabled in a state.
func (y *System) Tasks(s *State) ([]Task, error) {
	// With every budget spent no fault is listed, and there can be very many.
	spent := *s
	spent.Used = y.setting.Faults
	actions, err := y.Actions(&spent)
	var tasks []Task
	listed := map[Task]bool{}
	for _, action := range actions {
		task, forced := y.Task(action)
		if !forced || listed[task] {
			continue
		}
		if idle, err := y.Idle(s, action); err != nil {
			return nil, err
		} else if !idle {
			tasks, listed[task] = append(tasks, task), true
		}
	}
	return tasks, err
}

// Apply takes one action, or returns [ErrDisabled]. A nil state takes a [Start] action; nil coins all fall on 0.
func (y *System) Apply(s *State, action Action, coins *Coins) (Step, error) {
	if coins == nil {
		coins = new(Coins)
	}
	if (s == nil) != (action.Verb == Start) {
		return Step{}, ErrDisabled
	}
	step, enabled := Step{Action: action}, false
	if err := Guard(func() {
		if async, is := y.rules.(asyncRules); is {
			enabled = async.take(s, &step, coins)
		} else {
			step.State, step.Sent, enabled = y.rules.apply(s, action, coins)
		}
		if enabled && s != nil && len(y.decisions) > 0 {
			y.remember(s, &step)
		}
	}); err != nil {
		return Step{}, err
	}
	if !enabled || !coins.fitsScript() {
		return Step{}, ErrDisabled
	}
	step.Coins = coins.flipped
	return step, nil
}

// Successors yields every step from a state, by action and then by coins, each followed by its interruptions; from a
// nil state, every start. It includes steps that go [System.Beyond] a bound, and stops after an error.
func (y *System) Successors(s *State) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		actions := y.rules.starts()
		if s != nil {
			enabled, err := y.Actions(s)
			if err != nil {
				yield(Step{}, err)
				return
			}
			actions = slices.Values(enabled)
		}
		for action := range actions {
			for coins := range AllCoins() {
				step, err := y.Apply(s, action, coins)
				if !yield(step, err) || err != nil {
					return
				}
				for interrupted := range y.Interruptions(s, action, step.Sent) {
					if step, err := y.Apply(s, interrupted, Scripted(step.Coins)); !yield(step, err) || err != nil {
						return
					}
				}
			}
		}
	}
}

// Ended reports whether a run may stop in this state: every enabled action is a fault, another act of the
// environment, or idle. A step that goes beyond a bound is still enabled.
func (y *System) Ended(s *State) (ended bool, err error) {
	err = Guard(func() { ended = y.rules.ended(s) })
	return ended, err
}

// Beyond names the first bound that a state breaks, or returns "". Such a state is outside the model: no search
// counts it, judges it or goes on from it.
func (y *System) Beyond(s *State) (bound string, err error) {
	if limit := y.setting.ChannelBound; limit > 0 &&
		slices.ContainsFunc(s.Channels, func(channel []Value) bool { return len(channel) > limit }) {
		return ChannelBoundName(limit), nil
	}
	err = Guard(func() {
		for _, b := range y.bounds {
			if slices.ContainsFunc(s.Nodes, func(local Value) bool { return !b.Within(local) }) {
				bound = b.Name
				return
			}
		}
	})
	return bound, err
}

// ChannelBoundName is how [System.Beyond] names the bound on channels.
func ChannelBoundName(limit int) string { return fmt.Sprintf("channels of length up to %d", limit) }

// plainStart is the one start of a model in which every node begins at once.
func plainStart() iter.Seq[Action] { return slices.Values([]Action{{Verb: Start}}) }

// newState starts every node, in order of position.
func newState(size int, start func(position int) Value) *State {
	s := &State{Nodes: make([]Value, size), Health: make([]Health, size)}
	for position := range s.Nodes {
		s.Nodes[position] = start(position)
	}
	return s
}

// subsets yields the subsets of items with at most limit members, smallest first.
func subsets(items []int, limit int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var extend func(chosen, rest []int, missing int) bool
		extend = func(chosen, rest []int, missing int) bool {
			if missing == 0 {
				return yield(slices.Clone(chosen))
			}
			for i := 0; i+missing <= len(rest); i++ {
				if !extend(append(chosen, rest[i]), rest[i+1:], missing-1) {
					return false
				}
			}
			return true
		}
		for size := 0; size <= min(limit, len(items)) && extend(nil, items, size); size++ {
			continue
		}
	}
}

// isSubset reports whether items strictly ascend within [0, size) and are all allowed.
func isSubset(items []int, size int, allowed func(int) bool) bool {
	previous := -1
	for _, item := range items {
		if item <= previous || item >= size || !allowed(item) {
			return false
		}
		previous = item
	}
	return true
}

// where lists the numbers below size that satisfy keep.
func where(size int, keep func(int) bool) []int {
	var kept []int
	for i := range size {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}
