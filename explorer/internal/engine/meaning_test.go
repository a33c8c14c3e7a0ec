package engine_test

import (
	"bytes"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/dijkstraring"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// node is an asynchronous algorithm written out as functions. Those left nil do nothing.
type node[M comparable] struct {
	start            func(n model.Outbox[M]) int
	receive          func(s int, m M, n model.Outbox[M]) int
	timeout, restart func(s int, n model.Outbox[M]) int
}

func (node[M]) Knows() model.Knowledge { return model.KnowsUID }

func (a node[M]) Start(n model.Outbox[M]) int {
	if a.start == nil {
		return 0
	}
	return a.start(n)
}

func (a node[M]) Receive(s int, _ model.Port, m M, n model.Outbox[M]) int {
	if a.receive == nil {
		return s
	}
	return a.receive(s, m, n)
}

func (a node[M]) Timer(int) model.Timer {
	if a.timeout == nil {
		return model.TimerOff
	}
	return model.TimerAnyTime
}

func (a node[M]) Timeout(s int, n model.Outbox[M]) int { return a.timeout(s, n) }

func (a node[M]) Restart(s int, n model.Outbox[M]) int {
	if a.restart == nil {
		return a.Start(n)
	}
	return a.restart(s, n)
}

func (a node[M]) on(class topology.Class, n int, setting model.Setting, claims ...properties.Property) spec.Spec {
	return spec.Async("node", a, class, claims...).Default(spec.Scope{
		MinSize: n, MaxSize: n, Setting: setting,
		Instances: topology.Selection{UIDs: topology.Ascending(), Ports: topology.FixedPorts},
	})
}

// verdict checks an algorithm. A counterexample must replay from its file, and sampling must find one too.
func verdict(t *testing.T, s spec.Spec) explorer.Verdict {
	t.Helper()
	result := check(t, s, explorer.Options{})
	if result.Verdict != explorer.Violated {
		return result.Verdict
	}
	var file bytes.Buffer
	require.NoError(t, result.Counterexample.Trace.Write(&file))
	trace, err := counterexamples.Read(&file)
	require.NoError(t, err)
	replayed, err := counterexamples.Replay(s, trace)
	require.NoError(t, err)
	assert.True(t, replayed.Reproduced, replayed.Explanation)
	sampled, err := sample.Run(t.Context(), s, sample.Options{Scope: spec.Sizes(trace.Network.Nodes, trace.Network.Nodes), Runs: 200})
	require.NoError(t, err)
	assert.Equal(t, explorer.Violated, sampled.Verdict)
	return result.Verdict
}

var (
	crash   = model.Setting{Faults: model.Faults{Crash: 1}}
	restart = model.Setting{Faults: model.Faults{Restart: 1}}
)

func atomically(setting model.Setting) model.Setting {
	setting.Crashes = model.Atomic
	return setting
}

func TestANodeCanCrashBeforeItsStartHasSent(t *testing.T) {
	waitsForAll := node[bool]{
		start:   func(n model.Outbox[bool]) int { n.Broadcast(true); return n.InPorts() },
		receive: func(missing int, _ bool, _ model.Outbox[bool]) int { return missing - 1 },
	}
	decides := properties.AtEnd("decides", at(0))
	assert.Equal(t, explorer.Violated, verdict(t, waitsForAll.on(topology.Cliques, 3, crash, decides)))
	assert.Equal(t, explorer.Holds, verdict(t, waitsForAll.on(topology.Cliques, 3, atomically(crash), decides)))
}

func TestANodeCanFailBetweenTwoSends(t *testing.T) {
	bestEffort := node[bool]{
		timeout: func(s int, n model.Outbox[bool]) int {
			if n.UID() != 1 || s == 1 {
				return s
			}
			n.Broadcast(true)
			return 1
		},
		receive: func(int, bool, model.Outbox[bool]) int { return 1 },
		restart: func(s int, _ model.Outbox[bool]) int { return s },
	}
	reliable := properties.AtEnd("reliable", properties.Nodes(func(s int) int { return s }, func(w properties.World[int]) error {
		if w.Count(0) > 0 && w.Count(1) > 0 {
			return errors.New("only some have delivered")
		}
		return nil
	}))
	for _, setting := range []model.Setting{crash, restart} {
		assert.Equal(t, explorer.Violated, verdict(t, bestEffort.on(topology.Cliques, 3, setting, reliable)))
		assert.Equal(t, explorer.Holds, verdict(t, bestEffort.on(topology.Cliques, 3, atomically(setting), reliable)))
	}
}

func TestABoundThatCutsEverythingProvesNothing(t *testing.T) {
	twice := func(n model.Outbox[bool]) { n.Broadcast(true); n.Broadcast(true) }
	for name, algorithm := range map[string]node[bool]{
		"start":      {start: func(n model.Outbox[bool]) int { twice(n); return 0 }},
		"first step": {timeout: func(_ int, n model.Outbox[bool]) int { twice(n); return 1 }},
	} {
		for _, setting := range []model.Setting{{}, crash, restart} {
			setting.ChannelBound = 1
			result := check(t, algorithm.on(topology.Rings, 2, setting, properties.Invariant("small", at(0, 1))), explorer.Options{})
			assert.Equal(t, explorer.Inconclusive, result.Verdict, name)
			assert.Contains(t, result.Reason, "vacuous", name)
		}
	}
}

func TestOneSizeThatEndsDoesNotExcuseTheRest(t *testing.T) {
	bounded := spec.Scope{MinSize: 1, MaxSize: 3, Setting: model.Setting{ChannelBound: 1}}
	assert.Contains(t, check(t, lcrasync.Spec.Variant("forward-all"), explorer.Options{Scope: bounded}).Reason, "vacuous")

	livelock := node[model.UID]{
		start: func(n model.Outbox[model.UID]) int { n.Send(0, n.UID()); return 0 },
		receive: func(_ int, m model.UID, n model.Outbox[model.UID]) int {
			if m != n.UID() {
				n.Send(0, n.UID())
			}
			return 1
		},
	}.on(topology.Rings, 1, model.Setting{}, properties.AtEnd("done", at(1)))
	assert.Equal(t, explorer.Holds, verdict(t, livelock))
	assert.Contains(t, check(t, livelock, explorer.Options{Scope: spec.Sizes(1, 3)}).Reason, "vacuous: no run ends")
}

func TestIdleActionsNeitherHideAnEndNorDischargeATask(t *testing.T) {
	stuck := node[bool]{timeout: func(s int, _ model.Outbox[bool]) int { return s }}
	final := properties.NoDeadlock(func(s int) bool { return s == 1 })
	assert.Equal(t, explorer.Violated, verdict(t, stuck.on(topology.Rings, 2, model.Setting{}, final)))
	assert.Equal(t, explorer.Violated, verdict(t, drawn{"0 a 0"}.spec("", final)))

	for _, fairness := range []model.Fairness{model.WeakFairness, model.StrongFairness, model.NoFairness} {
		result := check(t, drawn{"0 a 0", "0 a 9"}.spec(fairness, reachesNine), explorer.Options{})
		assert.Equal(t, explorer.Holds, result.Verdict)
		assert.EqualValues(t, 2, result.Sizes[0].Transitions)
	}
	unlucky := node[bool]{timeout: func(s int, n model.Outbox[bool]) int { return max(s, 9*n.Choose(2)) }}
	assert.Equal(t, explorer.Violated, verdict(t, unlucky.on(topology.Rings, 1, model.Setting{}, reachesNine)))
	assert.Equal(t, explorer.Holds, verdict(t, unlucky.on(topology.Rings, 1, model.Setting{}, reachesNine.WithProbabilityOne())))

	daemon := spec.Scope{MinSize: 4, MaxSize: 4, Setting: model.Setting{Fairness: model.NoFairness}}
	assert.Equal(t, explorer.Holds, check(t, dijkstraring.Spec, explorer.Options{Scope: daemon}).Verdict)
}

func TestNoUnorderedMessageIsOvertakenForEver(t *testing.T) {
	chatter := node[int]{
		start: func(n model.Outbox[int]) int { n.Send(0, 0); n.Send(0, 9); return 0 },
		receive: func(s, m int, n model.Outbox[int]) int {
			if m == 0 {
				n.Send(0, 0)
			}
			return max(s, m)
		},
	}
	assert.Equal(t, explorer.Holds, verdict(t, chatter.on(topology.Rings, 1, model.Setting{Channels: model.Unordered}, reachesNine)))
}

// rounds is a synchronous algorithm that sends nothing.
type rounds func(s int, coin model.Coin) int

func (rounds) Knows() model.Knowledge                 { return model.KnowsUID }
func (rounds) Start(model.Node) int                   { return 0 }
func (rounds) Send(int, model.Port) (bool, bool)      { return false, false }
func (r rounds) Step(s int, in model.Round[bool]) int { return r(s, in) }

func (r rounds) spec(n int, claims ...properties.Property) spec.Spec {
	return spec.Sync("rounds", r, topology.Rings, claims...).Default(spec.Sizes(n, n))
}

func TestADecisionCannotChangeButCanBeForgotten(t *testing.T) {
	// A state's last digit is its decision.
	agreement := properties.Agreement(func(s int) (int, bool) { return s % 10, s%10 != 0 })
	assert.Equal(t, explorer.Violated, verdict(t, drawn{"0 a 1", "1 a 2"}.spec("", agreement)))
	assert.Equal(t, explorer.Violated, verdict(t, drawn{"0 a 1", "1 a 10", "10 a 20", "20 a 2"}.spec("", agreement)))
	assert.Equal(t, explorer.Holds, verdict(t, drawn{"0 a 1", "1 a 10", "10 a 1"}.spec("", agreement)))
	for last, want := range map[int]explorer.Verdict{21: explorer.Holds, 22: explorer.Violated} {
		wavering := rounds(func(s int, _ model.Coin) int { return map[int]int{0: 1, 1: 10, 10: last, last: last}[s] })
		assert.Equal(t, want, verdict(t, wavering.spec(3, agreement)))
	}
	tosses := node[bool]{timeout: func(s int, n model.Outbox[bool]) int {
		if s == 0 {
			s = 1 + n.Choose(2)
		}
		return s
	}}
	assert.Equal(t, explorer.Holds, verdict(t, tosses.on(topology.Rings, 1, model.Setting{}, agreement)))
	assert.Equal(t, explorer.Violated, verdict(t, tosses.on(topology.Rings, 1, restart, agreement)))
}

func TestOnChangeJudgesRestartsAndWaking(t *testing.T) {
	rises := properties.OnChange("rises", func(s int) int { return s }, func(before, after int) error {
		if after < before {
			return errors.New("it falls")
		}
		return nil
	})
	forgets := node[bool]{timeout: func(int, model.Outbox[bool]) int { return 1 }}
	assert.Equal(t, explorer.Violated, verdict(t, forgets.on(topology.Rings, 1, restart, rises)))
	assert.Equal(t, explorer.Holds, verdict(t, forgets.on(topology.Rings, 1, restart, rises.ExceptRestarts())))

	// A sleeper shows the state that Start gives with its coin at 0, which it need never be in.
	sleepers := node[bool]{start: func(n model.Outbox[bool]) int { n.Send(0, true); return 1 - n.Choose(2) }}
	assert.Equal(t, explorer.Holds, verdict(t, sleepers.on(topology.Rings, 2, model.Setting{Initiators: model.AnySubset}, rises)))
}

func TestACoinThatChangesNothingHidesNoLivelock(t *testing.T) {
	done := properties.AtEnd("done", at(9))
	assert.Equal(t, explorer.Violated, verdict(t, rounds(func(s int, c model.Coin) int { c.Choose(2); return 1 - s }).spec(2, done)))
	flips := rounds(func(_ int, c model.Coin) int { return c.Choose(2) })
	assert.Equal(t, explorer.Violated, check(t, flips.spec(2, done), explorer.Options{}).Verdict)
	assert.Equal(t, explorer.Holds, verdict(t, rounds(func(s int, c model.Coin) int { return max(s, 9*c.Choose(2)) }).spec(2, done)))
}

// alike prints every value the same.
type alike int

func (alike) String() string { return "alike" }

func secondOvertakes[M comparable](first, second M) spec.Spec {
	return node[M]{
		start: func(n model.Outbox[M]) int { n.Send(0, first); n.Send(0, second); return 0 },
		receive: func(s int, m M, _ model.Outbox[M]) int {
			if m == second && s == 0 {
				return 9
			}
			return 1
		},
	}.on(topology.Rings, 1, model.Setting{Channels: model.Unordered}, properties.Invariant("in-order", at(0, 1)))
}

type rawNames struct{ model.NoComponents[int] }

func (rawNames) StartShared(int, model.Coin) int { return 0 }
func (rawNames) SharedMoves(_ int, offer func(string, int)) {
	offer("\xfe", 1)
	offer("\xff", 9)
}

func TestATraceTellsApartChoicesThatPrintAlike(t *testing.T) {
	assert.Equal(t, explorer.Violated, verdict(t, secondOvertakes[alike](1, 2)))
	assert.Equal(t, explorer.Violated, verdict(t, secondOvertakes("\xfe", "\xff")))
	small := properties.Invariant("small", properties.Shared(func(s int) bool { return s < 9 }))
	assert.Equal(t, explorer.Violated, verdict(t, spec.Machine("raw", rawNames{}, small).Default(spec.Sizes(1, 1))))
}

// upTo is a machine of independent counters, whose step is the user's.
type upTo func(count int) int

func (upTo) Knows() model.Knowledge                       { return model.KnowsNothing }
func (upTo) StartShared(int, model.Coin) struct{}         { return struct{}{} }
func (upTo) Start(model.Node) int                         { return 0 }
func (upTo) SharedMoves(struct{}, func(string, struct{})) {}
func (u upTo) Moves(count int, g struct{}, offer func(string, int, struct{})) {
	offer("count", u(count), g)
}

var natural = properties.Invariant("natural", properties.Every(func(s int) bool { return s >= 0 }))

func TestGoexitIsLikeAPanicInEveryEngine(t *testing.T) {
	exits := func(s int) int {
		if s == 12 {
			runtime.Goexit()
		}
		return s + 1
	}
	inProperty := properties.Invariant("exits", properties.Every(func(s int) bool { return exits(s) > 0 }))
	for name, s := range map[string]spec.Spec{
		"search":   spec.Machine("m", upTo(exits), natural).Default(spec.Sizes(5, 5)),
		"property": spec.Machine("m", upTo(func(s int) int { return min(s+1, 20) }), inProperty).Default(spec.Sizes(5, 5)),
		"liveness": spec.Machine("m", upTo(exits), properties.Termination()).Default(spec.Sizes(3, 3)),
		"sweep":    rounds(func(s int, _ model.Coin) int { return exits(s) }).spec(8, natural),
		"coins":    rounds(func(s int, c model.Coin) int { return exits(s) - c.Choose(1) }).spec(4, natural),
	} {
		_, checked := explorer.Check(t.Context(), s, explorer.Options{Workers: 4, Checkpoint: t.TempDir()})
		_, sampled := sample.Run(t.Context(), s, sample.Options{Runs: 20, Workers: 4})
		_, ran := explorer.Run(t.Context(), s, explorer.RunOptions{})
		for _, err := range []error{checked, sampled, ran} {
			var faulty *explorer.ModelError
			require.ErrorAs(t, err, &faulty, name)
			assert.ErrorContains(t, err, "runtime.Goexit in engine_test.TestGoexit", name)
		}
	}
}

func TestEveryMemoisedCallIsRepeatedBeforeAVerdict(t *testing.T) {
	const last, odd = 30_000, 25_001
	wavering := func() func(int) int {
		var calls atomic.Int32
		return func(s int) int {
			if s == odd && calls.Add(1) > 1 {
				return -1
			}
			return min(s+1, last)
		}
	}
	step := wavering()
	for _, s := range []spec.Spec{
		spec.Machine("m", upTo(wavering()), natural).Default(spec.Sizes(1, 1)),
		rounds(func(s int, _ model.Coin) int { return step(s) }).spec(1, natural),
	} {
		_, err := explorer.Check(t.Context(), s, explorer.Options{MaxRounds: 2 * last})
		assert.ErrorContains(t, err, "impure")
	}
}
