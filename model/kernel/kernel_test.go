package kernel_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

func ExampleAllCoins() {
	for coins := range kernel.AllCoins() {
		if coins.Choose(2) == 1 {
			coins.Choose(3)
		}
		fmt.Print(coins.Flipped())
	}
	// Output: [0][1 0][1 1][1 2]
}

type everything struct {
	Status model.Status
	far    model.Distance
	ids    model.Set[model.NodeID]
	log    model.Map[model.NodeID, model.Seq[string]]
	pair   [2]float64
}

func TestEncodeAndRewriteSeeUnexportedFields(t *testing.T) {
	state := everything{
		Status: model.Leader, far: model.Infinite, ids: model.SetOf[model.NodeID](1, 2), pair: [2]float64{0.5, math.Inf(1)},
	}
	state.log = state.log.With(1, model.SeqOf(`a"`)).With(3, model.Seq[string]{})
	assert.JSONEq(t, `{"Status":"leader","far":"inf","ids":{"#set":[1,2]},"log":{"#map":[[1,["a\""]],[3,[]]]},
		"pair":[0.5,"+Inf"]}`, string(kernel.Encode(state)))

	want := state
	want.ids = model.SetOf[model.NodeID](2, 3)
	want.log = state.log.With(3, model.SeqOf(`a"`)).With(1, model.Seq[string]{})
	assert.Equal(t, want, kernel.Rewrite(state, func(id model.NodeID) model.NodeID { return 4 - id }))
}

func TestWhatIsNotPlainDataIsRefusedByField(t *testing.T) {
	type inner struct{ next *int } //nolint:unused // Only its type matters.
	type outer struct{ Queue model.Seq[inner] }
	_, err := kernel.Boxer[outer]()
	require.ErrorContains(t, err, "outer.Queue[].next is a pointer")
	_, err = kernel.Boxer[struct{ Err error }]()
	require.ErrorContains(t, err, ".Err is an interface")
	box, err := kernel.Boxer[everything]()
	require.NoError(t, err)
	for _, x := range []float64{math.NaN(), math.Copysign(0, -1)} {
		require.ErrorContains(t, kernel.Guard(func() { box(everything{pair: [2]float64{0, x}}) }), fmt.Sprint("pair[] is ", x))
	}
}

// teller has the node with UID 1 send 2 and then 1. A node records the digits that it receives, and 9 on a timeout.
type teller struct{ timer model.Timer }

func (teller) Knows() model.Knowledge { return model.KnowsUID }

func (teller) Start(n model.Outbox[int]) int {
	if n.UID() == 1 {
		n.Broadcast(2)
		n.Broadcast(1)
	}
	return 0
}

func (teller) Receive(s int, _ model.Port, m int, _ model.Outbox[int]) int { return 10*s + m }
func (teller) Timeout(s int, _ model.Outbox[int]) int                      { return 10*s + 9 }

func (a teller) Timer(s int) model.Timer {
	if s == 0 {
		return a.timer
	}
	return model.TimerOff
}

func system(t *testing.T, program kernel.Program, setting model.Setting) *kernel.System {
	t.Helper()
	network, err := topology.Line.Network(2)
	require.NoError(t, err)
	sys, err := kernel.NewSystem(program, model.Instance{Network: network, UIDs: []model.UID{1, 2}}, setting)
	require.NoError(t, err)
	return sys
}

// ends lists the distinct states of the second node at which runs end, with a ! if it has crashed.
func ends(t *testing.T, sys *kernel.System) (found []string) {
	t.Helper()
	var seen kernel.Index
	listed := map[string]bool{}
	for next := -1; next < seen.Len(); next++ {
		var state *kernel.State
		if next >= 0 {
			state = seen.At(next)
			ended, err := sys.Ended(state)
			require.NoError(t, err)
			text := fmt.Sprint(state.Nodes[1], map[kernel.Health]string{kernel.Crashed: "!"}[state.Health[1]])
			if ended && !listed[text] {
				found, listed[text] = append(found, text), true
			}
		}
		for step, err := range sys.Successors(state) {
			require.NoError(t, err)
			seen.Add(step.State)
		}
	}
	return found
}

func TestWhatAReceiverCanSee(t *testing.T) {
	for name, c := range map[string]struct {
		timer   model.Timer
		setting model.Setting
		want    []string
	}{
		"fifo":      {want: []string{"21"}},
		"unordered": {setting: model.Setting{Channels: model.Unordered}, want: []string{"21", "12"}},
		"loss":      {setting: model.Setting{Faults: model.Faults{Loss: 1}}, want: []string{"21", "2", "1"}},
		"dup":       {setting: model.Setting{Faults: model.Faults{Dup: 1}}, want: []string{"21", "221", "211"}},
		"crash":     {setting: model.Setting{Faults: model.Faults{Crash: 1}}, want: []string{"21", "2", "0", "0!", "2!", "21!"}},
		"atomic crash": {
			setting: model.Setting{Faults: model.Faults{Crash: 1}, Crashes: model.Atomic}, want: []string{"21", "0!", "2!", "21!"},
		},
		"unordered crash": {
			setting: model.Setting{Faults: model.Faults{Crash: 1}, Channels: model.Unordered},
			want:    []string{"21", "12", "2", "1", "0", "0!", "2!", "1!", "21!", "12!"},
		},
		"restart": {setting: model.Setting{Faults: model.Faults{Restart: 1}}, want: []string{"21", "1", "0", "221", "2121"}},
		"atomic restart": {
			setting: model.Setting{Faults: model.Faults{Restart: 1}, Crashes: model.Atomic}, want: []string{"21", "1", "0", "2121"},
		},
		"partition":     {setting: model.Setting{Faults: model.Faults{Partition: 1}}, want: []string{"21", "2", "0"}},
		"initiators":    {setting: model.Setting{Initiators: model.AnySubset}, want: []string{"21", "0"}},
		"hasty timer":   {timer: model.TimerAnyTime, want: []string{"21", "921"}},
		"patient timer": {timer: model.TimerWhenQuiet, want: []string{"21"}},
		"patient timer, all lost": {
			timer: model.TimerWhenQuiet, setting: model.Setting{Faults: model.Faults{Loss: 2}},
			want: []string{"21", "2", "1", "9"},
		},
	} {
		program, err := kernel.NewAsync(teller{c.timer})
		require.NoError(t, err)
		assert.ElementsMatch(t, c.want, ends(t, system(t, program, c.setting)), name)
	}
}

// greeter sends 7 once, and keeps what it receives.
type greeter struct{ nosy bool }

func (greeter) Knows() model.Knowledge               { return model.KnowsNothing }
func (greeter) Send(s int, _ model.Port) (int, bool) { return 7, s < 0 }

func (a greeter) Start(n model.Node) int {
	if a.nosy {
		return n.Size()
	}
	return -1
}

func (greeter) Step(s int, in model.Round[int]) int {
	got, _ := in.From(0)
	return max(s, got)
}

func TestASynchronousCrashMayOrMayNotSend(t *testing.T) {
	program, err := kernel.NewSync(greeter{})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"7"}, ends(t, system(t, program, model.Setting{})))
	assert.ElementsMatch(t, []string{"7", "0"}, ends(t, system(t, program, model.Setting{Faults: model.Faults{Loss: 1}})))
	assert.ElementsMatch(t, []string{"7", "0", "-1!"}, ends(t, system(t, program, model.Setting{Faults: model.Faults{Crash: 1}})))
}

func TestUndeclaredKnowledgeNamesTheDeclaration(t *testing.T) {
	program, err := kernel.NewSync(greeter{nosy: true})
	require.NoError(t, err)
	_, err = system(t, program, model.Setting{}).Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
	assert.ErrorContains(t, err, "add model.KnowsSize")
}

type mistypedRestart struct{ teller }

func (mistypedRestart) Restart(s int) int { return s }

func TestAMistypedOptionalMethodIsNotIgnored(t *testing.T) {
	_, err := kernel.NewAsync(mistypedRestart{})
	assert.ErrorContains(t, err, "not a model.Restarter")
}

func TestActionsThatAreNotEnabledAreRefused(t *testing.T) {
	program, err := kernel.NewAsync(teller{})
	require.NoError(t, err)
	sys := system(t, program, model.Setting{})
	start, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
	require.NoError(t, err)
	head := kernel.Action{Verb: kernel.Deliver, Node: 1, Link: start.Sent[0].Link, Message: 2}
	_, err = sys.Apply(start.State, head, nil)
	require.NoError(t, err)
	_, err = sys.Apply(start.State, head, kernel.Scripted([]int{0}))
	require.ErrorIs(t, err, kernel.ErrDisabled, "a coin that is never flipped")
	for _, action := range []kernel.Action{
		{Verb: kernel.Deliver, Node: 1, Link: head.Link, Message: 1}, {Verb: kernel.Deliver, Link: 99, Message: 2},
		{Verb: kernel.Lose, Link: head.Link, Message: 2}, {Verb: kernel.Crash}, {Verb: kernel.Timeout},
		{Verb: kernel.Start}, {Verb: kernel.Heal}, {Verb: "dance"},
	} {
		_, err = sys.Apply(start.State, action, nil)
		assert.ErrorIs(t, err, kernel.ErrDisabled, "%+v", action)
	}
}
