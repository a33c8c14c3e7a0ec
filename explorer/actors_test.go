package explorer_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/abd"
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// gossip appends an entry of its own so many times, and spreads each. Its twin is gossipOnPorts.
type gossip struct {
	Left  int
	Log   []int
	Match map[model.NodeID]int
}

type (
	spread struct{ Entries []int }
	taken  struct{ Length int }
)

func (g *gossip) Events(on model.Events) {
	on.Fair("append", g.Left > 0, func(ctx model.Context) {
		g.Left, g.Log = g.Left-1, append(g.Log, int(ctx.Self()))
		for peer := range g.Match {
			ctx.Send(peer, spread{g.Log})
		}
	})
}

func (g *gossip) Receive(ctx model.Context, from model.NodeID, message any) {
	switch m := message.(type) {
	case spread:
		if len(m.Entries) > len(g.Log) {
			g.Log = append(g.Log[:0], m.Entries...)
		}
		clear(m.Entries) // It is the receiver's own copy.
		ctx.Send(from, taken{len(g.Log)})
	case taken:
		g.Match[from] = max(g.Match[from], m.Length)
	}
}

type gossipOnPorts struct{ appends [3]int }

type gossipState struct {
	Left  int
	Log   model.Seq[int]
	Match model.Map[model.NodeID, int]
}

type gossipMessage struct {
	Entries model.Seq[int]
	Length  int
}

func (gossipOnPorts) Knows() model.Knowledge { return model.KnowsIDs }

func (g gossipOnPorts) Start(n model.Outbox[gossipMessage]) gossipState {
	return gossipState{Left: g.appends[n.ID()-1]}
}

func (gossipOnPorts) Timer(s gossipState) model.Timer { return model.Timer(min(s.Left, 1)) }

func (gossipOnPorts) Timeout(s gossipState, n model.Outbox[gossipMessage]) gossipState {
	s.Left, s.Log = s.Left-1, s.Log.Append(int(n.ID()))
	n.Broadcast(gossipMessage{Entries: s.Log})
	return s
}

func (gossipOnPorts) Receive(s gossipState, from model.Port, m gossipMessage, n model.Outbox[gossipMessage]) gossipState {
	if m.Length > 0 {
		known, _ := s.Match.Get(n.NeighbourID(from))
		s.Match = s.Match.With(n.NeighbourID(from), max(known, m.Length))
		return s
	} else if m.Entries.Len() > s.Log.Len() {
		s.Log = m.Entries
	}
	n.Send(from, gossipMessage{Length: s.Log.Len()})
	return s
}

// gossipTwins has each of three nodes append so many times.
func gossipTwins(appends [3]int) (ordinary, plain spec.Spec) {
	total := appends[0] + appends[1] + appends[2]
	ordinary = spec.Actors("gossip", spec.Role("node", 3, func(ctx model.Context) *gossip {
		g := &gossip{Left: appends[ctx.Index()], Match: map[model.NodeID]int{}}
		for _, peer := range ctx.Peers() {
			g.Match[peer] = 0
		}
		return g
	})).Claim(properties.Invariant("short", properties.Every(func(g gossip) bool { return len(g.Log) <= total })))
	plain = spec.Async("gossip", gossipOnPorts{appends}, topology.Cliques,
		properties.Invariant("short", properties.Every(func(s gossipState) bool { return s.Log.Len() <= total })),
	).Default(spec.Scope{MinSize: 3, MaxSize: 3, Instances: topology.Selection{Ports: topology.FixedPorts}})
	return ordinary, plain
}

func TestSlicesAndMapsMakeAsManyStatesAsSeqAndMap(t *testing.T) {
	ordinary, plain := gossipTwins([3]int{1, 1, 0})
	for _, setting := range []model.Setting{{}, {Channels: model.Unordered, Faults: model.Faults{Loss: 1, Crash: 1}}} {
		options := explorer.Options{Reduce: explorer.ReduceNone, Scope: spec.Scope{Setting: setting}}
		got, want := check(t, ordinary, options), check(t, plain, options)
		assert.Equal(t, explorer.Holds, got.Verdict)
		assert.Equal(t, want.Sizes[0].States, got.Sizes[0].States)
		assert.Equal(t, want.Sizes[0].Transitions, got.Sizes[0].Transitions)
	}
}

func BenchmarkSlicesAndMapsBesideSeqAndMap(b *testing.B) {
	ordinary, plain := gossipTwins([3]int{5, 3, 0})
	for name, twin := range map[string]spec.Spec{"slices": ordinary, "seq": plain} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				result, err := explorer.Check(b.Context(), twin, explorer.Options{Reduce: explorer.ReduceNone, Workers: 1})
				require.NoError(b, err)
				b.ReportMetric(float64(result.Sizes[0].States), "states")
			}
		})
	}
}

func refuted(t *testing.T, algorithm spec.Spec, options explorer.Options) *explorer.Counterexample {
	t.Helper()
	result := check(t, algorithm, options)
	require.Equal(t, explorer.Violated, result.Verdict, result.Reason)
	var file bytes.Buffer
	require.NoError(t, result.Counterexample.Trace.Write(&file))
	read, err := counterexamples.Read(&file)
	require.NoError(t, err)
	replayed, err := counterexamples.Replay(algorithm, read)
	require.NoError(t, err)
	require.True(t, replayed.Reproduced, replayed.Explanation)
	return result.Counterexample
}

// alternation lets two components enter strictly in turn. A component is 0 outside, 1 while it waits and 2 inside.
type alternation struct{}

type turnTaker struct {
	ID    model.NodeID
	Stage int
}

func (alternation) Knows() model.Knowledge                               { return model.KnowsIDs }
func (alternation) StartShared(int, model.Coin) model.NodeID             { return 1 }
func (alternation) Start(n model.Node) turnTaker                         { return turnTaker{ID: n.ID()} }
func (alternation) SharedMoves(model.NodeID, func(string, model.NodeID)) {}

func (alternation) Moves(s turnTaker, turn model.NodeID, offer func(string, turnTaker, model.NodeID)) {
	switch next := (turnTaker{s.ID, (s.Stage + 1) % 3}); {
	case s.Stage == 0:
		offer("ask", next, turn)
	case s.Stage == 2:
		offer("leave", next, 3-turn)
	case turn == s.ID:
		offer("enter", next, turn)
	}
}

func TestStrictAlternationStarvesOnceAskingIsOptional(t *testing.T) {
	at := func(stage int) func(turnTaker) bool { return func(s turnTaker) bool { return s.Stage == stage } }
	forced := spec.Machine("alternation", alternation{}, properties.MutualExclusion(at(2)), properties.NoStarvation(at(1), at(2)))
	result := check(t, forced, sized(2, 2))
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.Contains(t, result.Scope, "fair steps: ask, enter, leave")

	found := refuted(t, forced.With(spec.OptionalMoves("ask")), sized(2, 2))
	assert.Equal(t, []any{"no-starvation", 1}, []any{found.Property, found.Steps}, "the second asks, and the first never does")
}

// ticker counts its own ticks, and sends each to itself.
type ticker struct {
	Fair         bool
	Ticks, Heard int
}

func (k *ticker) Receive(model.Context, model.NodeID, any) { k.Heard++ }

func (k *ticker) Events(on model.Events) {
	declare := on.Optional
	if k.Fair {
		declare = on.Fair
	}
	declare("tick", true, func(ctx model.Context) {
		k.Ticks++
		ctx.Emit(k.Ticks)
		ctx.Send(ctx.Self(), k.Ticks)
	})
}

func tickers(fair bool, claims ...properties.Property) spec.Spec {
	return spec.Actors("tickers", spec.Role("ticker", 2, func(model.Context) *ticker { return &ticker{Fair: fair} }).Symmetric()).
		Claim(claims...).Default(spec.Scope{Setting: model.Setting{Budgets: model.Budgets{"tick": 3}}})
}

var caughtUp = properties.Every(func(k *ticker) bool { return k.Heard == k.Ticks })

func TestABudgetIsGlobalAndCutsOnlyAFairEvent(t *testing.T) {
	claims := []properties.Property{properties.AtEnd("heard", caughtUp), properties.Termination()}
	result := check(t, tickers(false, claims...), explorer.Options{Reduce: explorer.ReduceNone})
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.EqualValues(t, 35, result.Sizes[0].States, "four counts, of ticks heard or in flight, with a sum of at most 3: C(7, 4)")
	assert.Contains(t, result.Scope, "events up to tick=3")

	result = check(t, tickers(true, claims...), explorer.Options{Reduce: explorer.ReduceNone})
	assert.EqualValues(t, 35, result.Sizes[0].States)
	assert.Equal(t, []string{"heard inconclusive", "termination inconclusive"}, verdicts(result))
	assert.Equal(t, []string{"the budget tick=3"}, result.PrunedBy)
}

func TestPropertiesOfMessagesStepsAndHistories(t *testing.T) {
	behind := func(k *ticker) int { return k.Ticks - k.Heard }
	number := func(e model.Envelope[int]) (int, bool) { return e.Message, e.From == e.To }
	accounted := properties.NodesAndInFlight(behind, number, func(w properties.World[int], inFlight []int) error {
		if w.Crashed(0) || w.Crashed(1) || w.At(0)+w.At(1) == len(inFlight) {
			return nil
		}
		return errors.New("a tick has gone astray")
	})
	oneAtATime := properties.OnStep("one-at-a-time", behind, func(before, after properties.World[int]) error {
		if before.At(0) != after.At(0) && before.At(1) != after.At(1) {
			return errors.New("both moved")
		}
		return nil
	})
	holds := check(t, tickers(false, properties.Invariant("accounted", accounted), oneAtATime), explorer.Options{})
	assert.Equal(t, explorer.Holds, holds.Verdict)
	assert.EqualValues(t, 35, holds.Sizes[0].States, "these monitors add no states")

	refuse := func(when bool) error { return map[bool]error{true: errors.New("refused")}[when] }
	for _, c := range []struct {
		claim  properties.Property
		faults model.Faults
		steps  int
	}{
		{properties.Invariant("accounted", accounted), model.Faults{Loss: 1}, 2},
		{properties.Invariant("accounted", accounted), model.Faults{Dup: 1}, 2},
		{properties.Invariant("accounted", accounted), model.Faults{Cut: 1}, 2},
		{properties.Invariant("few", properties.InFlight(number, func(all []int) error { return refuse(slices.Equal(all, []int{1, 2, 3})) })),
			model.Faults{}, 3},
		{properties.OnStep("level", behind, func(before, after properties.World[int]) error {
			return refuse(before.Count(1) == 2 && after.Count(0) == 1)
		}), model.Faults{}, 3},
		{properties.Monitor("rising", func(last *int, _ model.NodeID, tick int) error {
			defer func() { *last = tick }()
			return refuse(tick < *last)
		}), model.Faults{}, 3},
		{properties.Monitor("by-pointer", func(_ *struct{}, _ model.NodeID, tick *int) error { return refuse(*tick == 2) }), model.Faults{}, 2},
		// Symmetry must not hide the run in which the second node is first.
		{properties.Monitor("first", func(_ *struct{}, from model.NodeID, _ int) error { return refuse(from == 2) }), model.Faults{}, 1},
		{properties.Monitor("second", func(_ *struct{}, from model.NodeID, _ int) error { return refuse(from == 1) }), model.Faults{}, 1},
		{properties.AtEnd("sum", properties.History(func(sum *int, _ model.NodeID, tick int) { *sum += tick },
			func(sum int) error { return refuse(sum == 6) })), model.Faults{}, 6},
	} {
		found := refuted(t, tickers(false, c.claim), explorer.Options{Scope: spec.Scope{Setting: model.Setting{Faults: c.faults}}})
		assert.Equal(t, c.steps, found.Steps, found.Property)
	}
	unheard := properties.Monitor("of-another-type", func(*int, model.NodeID, string) error { return errors.New("refused") })
	assert.Contains(t, check(t, tickers(false, unheard), explorer.Options{}).Reason, "vacuous")
}

func TestAReplayTakesABudgetAsItWasRecorded(t *testing.T) {
	scope := spec.Scope{Setting: model.Setting{Budgets: model.Budgets{"tick": 1, "tock": 1}}}
	_, err := tickers(true).PlanRun(scope)
	assert.NoError(t, err, "a shrunk instance may lack an event")
}

// herald sends and emits only as it is constructed.
type herald struct{}

func (*herald) Receive(model.Context, model.NodeID, any) {}

func accept[T any](T) error { return nil }

func awaiting[T any]() []properties.Condition {
	view := func(model.Envelope[T]) (int, bool) { return 0, false }
	return []properties.Condition{
		properties.InFlight(view, accept),
		properties.NodesAndInFlight(func(any) int { return 0 }, view, func(properties.World[int], []int) error { return nil }),
		properties.History(func(*int, model.NodeID, T) {}, accept),
	}
}

func TestAConditionOnATypeThatNeverOccursIsVacuous(t *testing.T) {
	heralds := spec.Actors("heralds", spec.Role("herald", 1, func(c model.Context) *herald {
		c.Send(1, 7)
		c.Emit(7)
		return new(herald)
	}))
	for i, c := range slices.Concat(awaiting[string](), awaiting[int](), awaiting[any]()) {
		claims := []properties.Property{properties.Invariant("a", c), properties.AtEnd("b", c), properties.Eventually("c", c)}
		var vacuous []string
		if i < 3 {
			vacuous = []string{"a", "b", "c"}
		}
		for _, protocol := range []spec.Spec{tickers(false, claims...), heralds.Claim(claims...)} {
			result := check(t, protocol, explorer.Options{Scope: spec.Scope{MinSize: 1, MaxSize: 1}})
			assert.Equal(t, vacuous, result.Unexercised.Premises, i)
			for _, p := range result.Properties {
				assert.Equal(t, vacuous == nil, p.Verdict == explorer.Holds, i)
				assert.Equal(t, vacuous != nil, strings.HasSuffix(p.Reason, "of type string"), p.Reason)
			}
		}
		sampled, err := sample.Run(t.Context(), heralds.Claim(claims...), sample.Options{Runs: 1})
		require.NoError(t, err)
		assert.Equal(t, vacuous, sampled.Unexercised.Premises, i)
	}
}

// stairs climbs for ever.
type stairs struct{ model.NoComponents[int] }

func (stairs) StartShared(int, model.Coin) int { return 0 }

func (stairs) SharedMoves(height int, offer func(string, int)) {
	offer("step", height+1)
	offer("leap", height+3)
}

func TestASharedValueCanBeBoundedAndItsChangesJudged(t *testing.T) {
	within := func(most int) properties.Property {
		return properties.OnSharedChange("gentle", func(before, after int) error {
			return map[bool]error{true: errors.New("too steep")}[after-before > most]
		})
	}
	low := spec.BoundShared("heights up to 9", func(height int) bool { return height <= 9 })
	result := check(t, spec.Machine("stairs", stairs{}, within(3)).With(low), sized(1, 1))
	assert.Equal(t, []any{explorer.Holds, uint64(10), []string{"heights up to 9"}},
		[]any{result.Verdict, result.Sizes[0].States, result.PrunedBy})
	assert.Equal(t, 1, refuted(t, spec.Machine("stairs", stairs{}, within(2)).With(low), sized(1, 1)).Steps)
}

// decider decides its own input plus a skew.
type decider struct{ Decided int }

func (*decider) Receive(model.Context, model.NodeID, any) {}

func TestEveryCombinationOfInputsIsTriedAndSurvivesARestart(t *testing.T) {
	deciders := func(skew int) spec.Spec {
		return spec.Actors("deciders",
			spec.Role("decider", 3, func(ctx model.Context) *decider { return &decider{ctx.Input() + skew*ctx.Index()} }).WithInput(),
			spec.Role("ticker", 1, func(model.Context) *ticker { return &ticker{} }).NeverFails(),
		).Claim(
			properties.Validity(func(v *decider) (int, bool) { return v.Decided, true }),
			properties.OnChange("kept", func(v *decider) int { return v.Decided }, func(int, int) error { return errors.New("changed") }),
		)
	}
	setting := model.Setting{Inputs: []int{4, 5, 7}, Faults: model.Faults{Restart: 1}, Budgets: model.Budgets{"tick": 0}}
	result := check(t, deciders(0), explorer.Options{Scope: spec.Scope{Setting: setting}})
	assert.Equal(t, explorer.Holds, result.Verdict)
	assert.EqualValues(t, 2*3*3*3, result.Sizes[0].States, "each combination, before and after the restart")
	assert.Contains(t, result.Scope, "ticker × 1 (no restart)")
	assert.Equal(t, "validity", refuted(t, deciders(1), explorer.Options{Scope: spec.Scope{Setting: setting}}).Property)
}

// notary signs one word, and believes any other notary's signed word.
type notary struct{ Believes string }

func (n *notary) Receive(_ model.Context, from model.NodeID, message any) {
	if word := message.(model.Signed[string]); word.By != from {
		n.Believes = word.Body
	}
}

func TestATraitorCanReplayASignatureButNotForgeOne(t *testing.T) {
	notaries := func(claim func(*notary) bool) spec.Spec {
		return spec.Actors("notaries", spec.Role("notary", 2, func(ctx model.Context) *notary {
			ctx.SendAll(ctx.Peers(), model.Signed[string]{By: ctx.Self(), Body: "true"})
			return &notary{}
		})).Claim(properties.Invariant("sound", properties.Every(claim))).With(spec.ForgeableBy(func(_, to model.NodeID, _ int) []any {
			return []any{model.Signed[string]{By: to, Body: "true"}, model.Signed[string]{By: to, Body: "false"}}
		})).Default(spec.Scope{Setting: model.Setting{Faults: model.Faults{Byzantine: 1}}})
	}
	truthful := notaries(func(n *notary) bool { return n.Believes != "false" })
	found := refuted(t, truthful, explorer.Options{})
	assert.Equal(t, []int{1, 1}, []int{found.Steps, found.Faults})
	assert.Len(t, found.Trace.Steps[1].State.Traitors, 1)
	assert.Equal(t, explorer.Holds, check(t, truthful.With(spec.Unforgeable()), explorer.Options{}).Verdict)
	unmoved := notaries(func(n *notary) bool { return n.Believes == "" })
	assert.Equal(t, 1, refuted(t, unmoved.With(spec.Unforgeable()), explorer.Options{}).Steps)
}

// misfit does one wrong thing when it hears from itself.
type misfit struct {
	Wrong string
	Log   []int
	Held  any
}

func (m *misfit) Receive(ctx model.Context, _ model.NodeID, _ any) {
	switch m.Wrong {
	case "func":
		m.Held = []any{m.Receive}
	case "address":
		ctx.Send(9, 0)
	case "role":
		ctx.Broadcast("nobody", 0)
	case "input":
		ctx.Input()
	case "return":
		ctx.Emit(model.Return{})
	case "nil":
		if m.Log == nil {
			m.Log = []int{}
			ctx.Send(ctx.Self(), 0)
		}
	case "order":
		for key := range map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true, 9: true} {
			ctx.Send(ctx.Self(), key)
		}
		m.Wrong = ""
	}
}

func (m *misfit) Events(model.Events) {
	if m.Wrong == "guard" {
		m.Wrong = ""
	}
}

func TestAFaultyProtocolIsRefusedWithItsCause(t *testing.T) {
	misfits := func(wrong string) spec.Spec {
		return spec.Actors("misfits", spec.Role("misfit", 1, func(ctx model.Context) *misfit {
			ctx.Send(ctx.Self(), 0)
			return &misfit{Wrong: wrong}
		})).Claim(properties.Linearizable(anything))
	}
	setting := func(s model.Setting) spec.Spec { return misfits("").Default(spec.Scope{Setting: s}) }
	for want, algorithm := range map[string]spec.Spec{
		"misfit.Held[] is a func":            misfits("func"),
		"sends to the address 9":             misfits("address"),
		`the role "nobody"`:                  misfits("role"),
		"add WithInput":                      misfits("input"),
		"a Return without a Call":            misfits("return"),
		"tells a nil slice from an empty":    misfits("nil"),
		"impure":                             misfits("order"),
		"changes the actor":                  misfits("guard"),
		"takes no inputs":                    setting(model.Setting{Inputs: []int{1}}),
		"list them with spec.Forgeable":      setting(model.Setting{Faults: model.Faults{Byzantine: 1}}),
		`"tock", but its events are tick`:    tickers(true).Default(spec.Scope{Setting: model.Setting{Budgets: model.Budgets{"tock": 1}}}),
		"but the actors' types are":          misfits("").Claim(properties.Invariant("other", caughtUp)),
		"at most 200 actors":                 misfits("").Default(spec.Sizes(1, 201)),
		"actors have no topology":            misfits("").Default(spec.Scope{Instances: topology.Selection{Family: topology.Ring}}),
		"has at least one role":              spec.Actors("empty"),
		"actors and asynchronous algorithms": spec.Machine("stairs", stairs{}, properties.Linearizable(anything)),
	} {
		_, err := explorer.Check(t.Context(), algorithm, explorer.Options{})
		assert.ErrorContains(t, err, want)
	}
}

var anything = porcupine.Model{Init: func() any { return 0 }, Step: func(state, _, _ any) (bool, any) { return true, state }}

func TestAStaleReadIsShownAsOperations(t *testing.T) {
	found := refuted(t, abd.Spec.Variant("no-write-back"), explorer.Options{})
	var history []string
	for _, operation := range found.Trace.Violation.History {
		history = append(history, fmt.Sprint(operation.Node, " ", operation.Text, " ", operation.Return >= 0))
	}
	assert.ElementsMatch(t, []string{"3 10 false", "4 0 → 10 true", "4 0 → 0 true"}, history)
	assert.Equal(t, 3, found.N)
}

func TestACheckOfActorsResumes(t *testing.T) {
	options := explorer.Options{Reduce: explorer.ReduceNone, Scope: spec.Sizes(2, 2)}
	whole := check(t, abd.Spec, options)
	options.Checkpoint, options.MaxStates = t.TempDir(), whole.Sizes[0].States/2
	require.Equal(t, explorer.Inconclusive, check(t, abd.Spec, options).Verdict)
	options.MaxStates = 0
	resumed := check(t, abd.Spec, options)
	assert.Positive(t, resumed.Resumed)
	resumed.Resumed = 0
	assert.JSONEq(t, asJSON(t, whole), asJSON(t, resumed))
}
