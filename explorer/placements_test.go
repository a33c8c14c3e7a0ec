package explorer_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// mixer is a random algorithm that sums what it hears. One message in leak, if that is not 0, is mixed with its port.
type mixer struct {
	seed, leak uint64
	knows      model.Knowledge
}

type mixed struct {
	Sum  uint64
	Left int
}

func (m mixer) hash(values ...uint64) uint64 {
	h := m.seed
	for _, value := range values {
		h = (h ^ value ^ h>>29) * 0x9e3779b97f4a7c15
	}
	return h >> 20
}

func (m mixer) hear(s mixed, from model.Port, got uint64) mixed {
	if m.leak > 0 && m.hash(got)%m.leak == 0 {
		got += uint64(from)
	}
	s.Sum += m.hash(got, 1)
	return s
}

func (m mixer) Knows() model.Knowledge { return m.knows }

func (m mixer) Start(n model.Node) mixed {
	s := mixed{Sum: m.hash(uint64(n.UID())), Left: 2}
	if m.knows.Has(model.KnowsIDs) && n.ID() == 2 || m.knows.Has(model.KnowsRoot) && n.IsRoot() {
		s.Sum++
	}
	return s
}

func (mixer) Send(s mixed, _ model.Port) (uint64, bool) { return s.Sum, s.Left > 0 && s.Sum%5 > 0 }

func (m mixer) Step(s mixed, in model.Round[uint64]) mixed {
	for from, got := range in.All() {
		s = m.hear(s, from, got)
	}
	s.Left = max(s.Left-1, 0)
	return s
}

type asyncMixer struct{ mixer }

func (m asyncMixer) Start(n model.Outbox[uint64]) mixed {
	s := m.mixer.Start(n)
	if n.UID() <= 2 {
		n.Broadcast(s.Sum)
	}
	return s
}

func (m asyncMixer) Receive(s mixed, from model.Port, got uint64, _ model.Outbox[uint64]) mixed {
	return m.hear(s, from, got)
}

// randomSpec claims that no node comes to a rare sum. It may look at one position only, or along the links.
func randomSpec(random *rand.Rand) spec.Spec {
	extra := []model.Knowledge{0, 0, model.KnowsRoot, model.KnowsIDs}[random.IntN(4)]
	m := mixer{seed: random.Uint64(), leak: []uint64{0, 0, 1, 4, 16}[random.IntN(5)], knows: model.KnowsUID | extra}
	rarity, reads := uint64(4)<<random.IntN(7), random.IntN(4)
	rare := func(s mixed) bool { return m.hash(s.Sum, 2)%rarity == 0 }
	claim := properties.Invariant("common", properties.Nodes(rare, func(w properties.World[bool]) error {
		seen := w.Count(true) > 0
		switch {
		case reads == 0:
			seen = seen && w.At(1)
		case reads == 1 && seen:
			seen = false
			net := w.Instance().Network
			for _, link := range net.Links() {
				seen = seen || w.At(link.From) && link.FromPort == 1 && w.Instance().UIDs[link.To] == 1
			}
		}
		if seen {
			return errors.New("a sum is rare")
		}
		return nil
	}))
	if random.IntN(3) == 0 {
		return spec.Async("mixer", asyncMixer{m}, topology.Digraphs, claim)
	}
	return spec.Sync("mixer", m, topology.Digraphs, claim)
}

// eachPlacement checks all n! placements on each network one at a time, where nothing can be merged.
func eachPlacement(t *testing.T, algorithm spec.Spec, family topology.Family, n int) (placements int64, steps int, most uint64) {
	t.Helper()
	networks, err := topology.Selection{Family: family}.Space(topology.Digraphs, model.KnowsNothing, n)
	require.NoError(t, err)
	steps = math.MaxInt
	for _, instance := range networks.Range(0, math.MaxUint64) {
		for _, order := range combin.Permutations(n, n) {
			for position, rank := range order {
				instance.UIDs[position] = model.UID(rank + 1)
			}
			one := topology.Selection{Networks: []*model.Network{instance.Network}, UIDs: topology.Exactly(instance.UIDs...)}
			options := selecting(one.Or(narrow), n, n)
			options.Reduce, options.Workers = explorer.ReduceNone, 1
			result := check(t, algorithm, options)
			if placements++; result.Counterexample != nil {
				steps = min(steps, result.Counterexample.Steps)
			} else if messages := result.Sizes[0].Messages; messages != nil {
				most = max(most, messages.Max)
			}
		}
	}
	return placements, steps, most
}

func TestDifferentialMergedPlacementsAgainstEachAlone(t *testing.T) {
	onlyInLongRuns(t)
	families := []topology.Family{topology.Ring, topology.Biring, topology.Line, topology.Star, topology.Complete, topology.Connected}
	verdicts := map[explorer.Verdict]int{}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		algorithm, family, n := randomSpec(random), families[random.IntN(len(families))], 3
		if family.Single() && random.IntN(5) == 0 {
			n = 4
		}
		placements, steps, most := eachPlacement(t, algorithm, family, n)
		options := selecting(topology.Selection{Family: family}.Or(narrow), n, n)
		options.Reduce = []explorer.Reduction{explorer.ReduceNone, explorer.ReduceAuto}[seed%2]
		result, err := explorer.Merge(shards(t, algorithm, options, 2+random.IntN(2))...)
		require.NoError(t, err)
		verdicts[result.Verdict]++
		require.Equal(t, placements, result.Sizes[0].Placements.Int64(), "seed %d", seed)
		require.Equal(t, steps == math.MaxInt, result.Verdict == explorer.Holds, "seed %d", seed)
		if found := result.Counterexample; found != nil && len(result.Reductions) == 0 {
			require.Equal(t, steps, found.Steps, "seed %d", seed)
		} else if messages := result.Sizes[0].Messages; messages != nil {
			require.Equal(t, most, messages.Max, "seed %d", seed)
		}
	}
	require.Greater(t, min(verdicts[explorer.Holds], verdicts[explorer.Violated]), 20)
}
