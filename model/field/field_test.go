package field_test

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

// firing is a program that starts from the zero export.
type firing[X comparable] func(field.Context[X]) X

func (firing[X]) Clean(field.Node) (zero X)                    { return zero }
func (firing[X]) Arbitrary(field.Node, field.Chooser) (zero X) { return zero }
func (f firing[X]) Fire(c field.Context[X]) X                  { return f(c) }

// onALine returns the program on a line with the given weights, whose UIDs ascend from 1.
func onALine[X comparable](t *testing.T, program field.Program[X], start kernel.FieldStart, weights ...float64) *kernel.System {
	t.Helper()
	uids := []model.UID{1}
	var edges []topology.Edge
	for i, weight := range weights {
		edges = append(edges, topology.Edge{From: i, To: i + 1, Weight: model.Distance(weight * float64(model.Unit))})
		uids = append(uids, model.UID(i+2))
	}
	network, err := topology.FromEdges(len(uids), false, edges)
	require.NoError(t, err)
	erased, err := field.Erase(program)
	require.NoError(t, err)
	erased.LockStep, erased.Start = true, start
	sys, err := kernel.NewSystem(erased, model.Instance{Network: network, UIDs: uids}, model.Setting{})
	require.NoError(t, err)
	return sys
}

// settle returns the exports at the start and after each round.
func settle[X comparable](t *testing.T, program field.Program[X], weights ...float64) (rounds []string) {
	t.Helper()
	sys := onALine(t, program, kernel.StartClean, weights...)
	step, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
	for ; err == nil; step, err = sys.Apply(step.State, kernel.Action{Verb: kernel.Round}, nil) {
		rounds = append(rounds, fmt.Sprint(step.State.Nodes))
		require.Less(t, len(rounds), 100)
	}
	require.ErrorIs(t, err, kernel.ErrDisabled)
	return rounds
}

func last(rounds []string) string { return rounds[len(rounds)-1] }

func TestElectionMeasuresInItsMetric(t *testing.T) {
	const area = 9 * model.Unit / 2
	elect := func(metric field.Metric, strategy field.Strategy) string {
		return last(settle(t, field.ElectLeaders(area, metric, strategy), 2, 2.5, 0.5))
	}
	assert.Equal(t, "[1/0 1/2:1 1/4.5:1-2 4/0]", elect(field.Weights, field.Candidacy(nil)))
	assert.Equal(t, "[1/0 1/1:1 1/2:1-2 1/3:1-2-3]", elect(field.Hops, field.Candidacy(nil)))
	greatestWins := field.Candidacy(func(n field.Node) int { return -int(n.UID()) })
	assert.Equal(t, "[1/0 4/3:4-3 4/0.5:4 4/0]", elect(field.Weights, greatestWins))
	assert.Equal(t, "[1/0 1/2 3/0 3/0.5]", elect(field.Weights, nil))
	assert.Equal(t, elect(field.Hops, field.Competition()), elect(field.Hops, nil))
}

func TestElectionRefusesAnAreaThatIsNotFiniteAndPositive(t *testing.T) {
	for _, area := range []model.Distance{0, -model.Unit, model.Infinite} {
		sys := onALine(t, field.ElectLeaders(area, field.Weights, nil), kernel.StartClean, 1)
		start, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
		require.NoError(t, err)
		_, err = sys.Ended(start.State)
		assert.ErrorContains(t, err, "the area of an election must be positive")
	}
}

// A verdict from start=any would say too little if a firing could lead out of the start states.
func TestArbitraryElectionsAreClosedUnderFiring(t *testing.T) {
	for name, c := range map[string]struct {
		strategy field.Strategy
		weight   float64
		starts   int
	}{
		// On two nodes: leads times distances, or the paths of up to two of the other node and one of the ghosts 0 and 3.
		"competition": {field.Competition(), 1, 20 * 20},
		"anchored":    {field.AnchoredCompetition(), 1, 12 * 12},
		"candidacy":   {field.Candidacy(nil), 1, 8 * 8},
		"fractional":  {field.Competition(), 0.5, 30 * 30},
	} {
		sys := onALine(t, field.ElectLeaders(2*model.Unit, field.Weights, c.strategy), kernel.StartAny, c.weight)
		var states kernel.Index
		for start, err := range sys.Successors(nil) {
			require.NoError(t, err)
			states.Add(start.State)
		}
		require.Equal(t, c.starts, states.Len(), name)
		for i := range c.starts {
			for step, err := range sys.Successors(states.At(i)) {
				require.NoError(t, err)
				_, isNew := states.Add(step.State)
				require.False(t, isNew, "%s reaches %v", name, step.State.Nodes)
			}
		}
	}
}

func TestCollectTakesAnyOperator(t *testing.T) {
	type export struct {
		Distance        model.Distance
		Parent, Largest model.UID
	}
	largestBelow := firing[export](func(c field.Context[export]) (next export) {
		next.Distance, next.Parent = field.Gradient(c, func(e export) model.Distance { return e.Distance }, c.UID() == 3, c.Horizon())
		next.Largest = field.Collect(c, func(e export) (model.UID, model.UID) { return e.Parent, e.Largest }, c.UID(),
			func(a, b model.UID) model.UID { return max(a, b) })
		return next
	})
	assert.Equal(t, "[{3 2 1} {2 3 2} {0 0 4} {1 3 4}]", last(settle(t, largestBelow, 1, 2, 1)))
}

func TestANodeThatSkipsAPartIsInvisibleThereAndForgets(t *testing.T) {
	seen := firing[int](func(c field.Context[int]) int {
		part := field.Among(c, func(export int) (int, bool) { return 7, c.UID() == 2 && export == 0 })
		if part.Fresh {
			assert.Zero(t, part.Self)
		}
		return 10 + len(part.Neighbours)
	})
	assert.Equal(t, []string{"[0 0 0]", "[10 12 10]", "[10 10 10]"}, settle(t, seen, 1, 1))
}

func TestStatusHelpers(t *testing.T) {
	assert.Equal(t, "active external external terminated active terminated active bubble", fmt.Sprint(
		field.InBubble(true), field.InBubble(false), field.Leave(), field.TerminateIf(true), field.TerminateIf(false),
		field.Terminate(), field.EmitIf(true), field.EmitIf(false)))
	assert.Equal(t, field.Terminated, field.Decide(true, false, false))
	assert.Equal(t, field.External, field.Decide(false, false, false))
}

type (
	processes = model.Map[string, field.Process[model.Distance]]
	spawned   struct {
		Processes processes
		Results   model.Map[string, model.Distance]
	}
)

func (s spawned) String() string { return fmt.Sprint(maps.Collect(s.Results.All())) }

func TestSpawnReturnsResultsByKeyAndAHiddenNodeRelays(t *testing.T) {
	keys := map[model.UID]string{1: "left", 4: "right"}
	program := firing[spawned](func(c field.Context[spawned]) (next spawned) {
		var starts []string
		if key, isOrigin := keys[c.UID()]; isOrigin {
			starts = append(starts, key)
		}
		next.Processes, next.Results = field.Spawn(field.Part(c, func(s spawned) processes { return s.Processes }), starts,
			func(key string, c field.Context[model.Distance]) (model.Distance, field.Status) {
				d, _ := field.Gradient(c, func(d model.Distance) model.Distance { return d }, keys[c.UID()] == key, model.Infinite)
				return d, field.Decide(false, d <= 2*model.Unit, key == "right" || d != model.Unit)
			})
		return next
	})
	assert.Equal(t, "[map[left:0] map[right:2] map[left:2 right:1] map[right:0]]", last(settle(t, program, 1, 1, 1)))
}

type mistypedSensors struct{ firing[int] }

func (mistypedSensors) Sensors() []field.Stage { return nil }

func TestEraseRefusesWhatWouldGoUnchecked(t *testing.T) {
	_, err := field.Erase[int](mistypedSensors{})
	require.ErrorContains(t, err, "is not a field.Sensing")
	_, err = field.Erase[*int](firing[*int](nil))
	require.ErrorContains(t, err, "a pointer")
}

func TestAnExportOfNegativeZeroIsRefused(t *testing.T) {
	for _, bad := range []float64{math.Copysign(0, -1), math.NaN()} {
		sys := onALine(t, firing[float64](func(field.Context[float64]) float64 { return bad }), kernel.StartClean)
		start, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
		require.NoError(t, err)
		_, err = sys.Ended(start.State)
		assert.ErrorContains(t, err, fmt.Sprint("float64 is ", bad))
	}
}

func TestNbrInsideRepSendsTheValueFromBeforeTheUpdate(t *testing.T) {
	assert.Equal(t, []string{"[2 4]", "[3 3]"}, settle(t, Level{}, 1))
	hops := firing[int](func(c field.Context[int]) int {
		if c.Rank() == 1 {
			return 1
		}
		return c.Neighbours[0].Export
	})
	assert.Equal(t, []string{"[0 0]", "[1 0]", "[1 1]"}, settle(t, hops, 1))
	assert.Equal(t, []string{"[0<0 0<0]", "[1<0 0<0]", "[1<1 0<0]", "[1<1 1<0]", "[1<1 1<1]"}, settle(t, field.WithRepNbr(hops), 1))
}

type sensesOn struct{ firing[bool] }

func (sensesOn) Sensors(field.Node) []field.Stage { return []field.Stage{field.While("on")} }

func TestRepNbrKeepsAProgramsSensors(t *testing.T) {
	program := sensesOn{func(c field.Context[bool]) bool { return c.Senses("on") }}
	assert.Equal(t, "[true<true]", last(settle(t, field.WithRepNbr[bool](program))))
}

func TestOnlyOneBroadcastWeighsTheLink(t *testing.T) {
	type export struct {
		Distance             model.Distance
		Nearest, ByPotential model.UID
	}
	both := firing[export](func(c field.Context[export]) export {
		d, parent := field.Gradient(c, func(e export) model.Distance { return e.Distance }, c.UID() == 1 || c.UID() == 4, c.Horizon())
		return export{
			d, field.Broadcast(c, func(e export) model.UID { return e.Nearest }, parent, c.UID()),
			field.BroadcastByPotential(c, func(e export) (model.Distance, model.UID) { return e.Distance, e.ByPotential }, d, c.UID()),
		}
	})
	assert.Equal(t, "[{0 1 1} {2 4 1} {1 4 4} {0 4 4}]", last(settle(t, both, 5, 1, 1)))
	assert.Equal(t, "[{0 1 1} {1 1 1} {1 4 4} {0 4 4}]", last(settle(t, both, 1, 1, 1)))
}
