package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/lts"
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
	// Roles holds the type of each role's actors, which have no one State or Message.
	Roles []reflect.Type
	_     struct{}
}

// Program is an algorithm with its types erased. The function fields of each implementation call the user's code, and
// so may panic: run them under [Guard].
type Program interface {
	Signature() Signature
	rules(instance *model.Instance, setting model.Setting) (rules, error)
}

// rules are one model's semantics on one instance.
type rules interface{ lower(*System, *lowering) }

// Bound is a constraint that keeps a model finite: on each node's state and, if Shared is set, on a machine's shared value.
type Bound struct {
	Name           string
	Within, Shared func(state Value) bool
	_              struct{}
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
	monitors  []*Monitor
	forgery   Forgery
	// forgeable is by link, and signatures by message.
	forgeable  Memo[int, []Value]
	signatures Memo[Value, []SignedPart]
	controls   controls
	// lowered waits until it is needed, since the engines of synchronous rounds often never ask.
	lowered func() *lowering
}

// NewSystem refuses a setting that the program's model does not have. It copies the instance's UIDs.
func NewSystem(program Program, instance model.Instance, setting model.Setting, bounds ...Bound) (*System, error) {
	if err := errors.Join(instance.Validate(), setting.Validate()); err != nil {
		return nil, err
	}
	if kind := program.Signature().Kind; kind != KindAsync {
		if cmp.Or(setting.Channels, model.FIFO) != model.FIFO || setting.Initiators == model.AnySubset || setting.ChannelBound > 0 {
			return nil, fmt.Errorf("lossy, unordered or bounded channels and a choice of initiators are for asynchronous "+
				"algorithms, and this one's model is %q", kind)
		}
	}
	if setting.Faults.Byzantine > 0 && setting.Initiators == model.AnySubset {
		return nil, errors.New("traitors and a choice of initiators cannot be combined: let an optional event or timer start a node")
	}
	if err := SettleInputs(program, &setting); err != nil {
		return nil, err
	}
	instance.UIDs, instance.Inputs = slices.Clone(instance.UIDs), nil
	setting.Fairness = cmp.Or(setting.Fairness, model.WeakFairness)
	sys := &System{program: program, instance: instance, setting: setting, bounds: bounds}
	sys.controls.known, sys.lowered = map[Value]*Control{}, sync.OnceValue(sys.lower)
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

// Size returns the n of the instance: the number of nodes, or that of the actors whose role it sizes.
func (y *System) Size() int { return y.roles().Size(len(y.instance.UIDs)) }

func (y *System) roles() Roles { return RolesOf(y.program) }

// RolesOf returns a program's roles, or nil if it has none.
func RolesOf(program Program) Roles {
	if p, isAsync := program.(*Async); isAsync {
		return p.Roles
	}
	return nil
}

// Setting returns the system's setting.
func (y *System) Setting() model.Setting { return y.setting }

// Rules returns the system in the form that the engines read.
func (y *System) Rules() *lts.System { return &y.lowered().System }

// Bounds returns the constraints on node states.
func (y *System) Bounds() []Bound { return y.bounds }

// Task is [Action.Task] on the system's channels.
func (y *System) Task(a Action) (Task, bool) {
	task, forced := a.Task()
	if y.setting.Channels == model.Unordered || y.setting.Channels == model.FairLossy {
		task.Message = a.Message
	}
	return task, forced
}

// Idle reports whether an enabled action takes, sends and changes nothing, however its coins fall. Such an action
// does not keep a run from ending, and neither enables nor discharges its task. A round in which lies hold the nodes
// still is not idle: it is how a traitor stalls them.
func (y *System) Idle(s *State, a Action) (bool, error) {
	if _, forced := a.Task(); !forced && a.EventName() == "" && a.Verb != Forge || a.Verb == Deliver || a.Verb == Round && a.Lies != nil {
		return false, nil
	}
	for coins := range AllCoins() {
		if step, err := y.Apply(s, a, coins); err != nil || len(step.Sent)+len(step.Emitted) > 0 || !step.State.Equal(s) {
			return false, err
		}
	}
	return true, nil
}

// Tasks lists, without repeats, the units of fairness that are enabled in a state.
func (y *System) Tasks(s *State) (tasks []Task, err error) {
	actions, err := y.Forced(s, nil)
	listed := map[Task]bool{}
	for i := 0; i < len(actions) && err == nil; i++ {
		if task, _ := y.Task(actions[i]); !listed[task] {
			var idle bool
			if idle, err = y.Idle(s, actions[i]); !idle {
				tasks, listed[task] = append(tasks, task), true
			}
		}
	}
	return tasks, err
}

// Beyond names the first bound that a state breaks, or returns "". Such a state is outside the model: no search
// counts it, judges it or goes on from it.
func (y *System) Beyond(s *State) (bound string, err error) {
	if s.Passes != "" {
		return s.Passes, nil
	} else if limit := y.setting.ChannelBound; limit > 0 &&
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
