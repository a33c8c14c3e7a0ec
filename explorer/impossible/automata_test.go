package impossible_test

import (
	"context"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/impossible"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func on(family topology.Family, sizes ...int) impossible.Options {
	return impossible.Options{Instances: topology.Selection{Family: family}, Sizes: sizes}
}

func automata(t testing.TB, options impossible.Options) *impossible.AutomataResult {
	t.Helper()
	result, err := impossible.Automata(t.Context(), options)
	require.NoError(t, err)
	return result
}

func counts(s impossible.AutomataSize) [4]int64 {
	return [4]int64{s.Automata.Int64(), s.ElectNobody.Int64(), s.ElectSeveral.Int64(), s.Succeed.Int64()}
}

func TestOnARingEachAutomatonElectsNobodyOrEverybody(t *testing.T) {
	result := automata(t, on(topology.Ring, 2, 3, 6))
	require.True(t, result.Impossible)
	for _, size := range result.Sizes {
		require.Equal(t, [4]int64{256, 96, 160, 0}, counts(size))
		require.Nil(t, size.Witness)
	}
}

func TestOneDifferentStartStateLetsSomeSucceed(t *testing.T) {
	control := on(topology.Ring, 3)
	control.Start = []int{1}
	result := automata(t, control)
	require.False(t, result.Impossible)
	size := result.Sizes[0]
	require.EqualValues(t, 32, size.Succeed.Int64()+size.LoseLeader.Int64(), "reach one leader and never two")
}

func TestEveryAutomatonIsCountedOnce(t *testing.T) {
	for _, c := range [][2]int64{{1, 1}, {2, 2}, {3, 1}, {3, 2}, {4, 3}} {
		k, m, options := c[0], c[1], on(topology.Biring, 2, 5)
		options.States, options.Messages = int(k), int(m)
		want := new(big.Int).Exp(big.NewInt(m+1), big.NewInt(2*k), nil)
		want.Mul(want, new(big.Int).Exp(big.NewInt(k), big.NewInt(k*(m+1)*(m+1)), nil)).Lsh(want, uint(k))
		for _, size := range automata(t, options).Sizes {
			require.Equal(t, want, size.Automata)
			require.Equal(t, want, new(big.Int).Add(size.ElectNobody, size.ElectSeveral))
		}
	}
}

// table is one whole automaton.
type table struct {
	ports, values int
	send, step    []int
}

func (a table) round(net *model.Network, now []int) []int {
	next := make([]int, len(now))
	for node, state := range now {
		for port := range a.ports {
			if state *= a.values; port < len(net.In(node)) {
				link := net.Link(net.In(node)[port])
				state += a.send[now[link.From]*a.ports+int(link.FromPort)]
			}
		}
		next[node] = a.step[state]
	}
	return next
}

// increment counts in a base, and reports whether the digits have not wrapped.
func increment(digits []int, base int) bool {
	for i := range digits {
		if digits[i] = (digits[i] + 1) % base; digits[i] > 0 {
			return true
		}
	}
	return false
}

// bruteForce runs every whole table for twice as many rounds as the network has states, so that the second half
// covers the loop.
func bruteForce(net *model.Network, ports int, o impossible.Options) (total [4]int64) {
	pow := func(base, exponent int) int {
		return int(new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil).Int64())
	}
	a := table{ports, o.Messages + 1, make([]int, o.States*ports), make([]int, o.States*pow(o.Messages+1, ports))}
	half := pow(o.States, net.Size())
	for more := true; more; more = increment(a.step, o.States) || increment(a.send, a.values) {
		run := [][]int{make([]int, net.Size())}
		copy(run[0], o.Start)
		for len(run) < 2*half {
			run = append(run, a.round(net, run[len(run)-1]))
		}
		for set := range 1 << o.States {
			leaders := make([]int, len(run))
			for round, states := range run {
				for _, state := range states {
					leaders[round] += set >> state & 1
				}
			}
			switch total[0]++; {
			case slices.Max(leaders) > 1:
				total[2]++
			case slices.Min(leaders[half:]) == 1:
				total[3]++
			default:
				total[1]++
			}
		}
	}
	return total
}

func TestCountsAgreeWithRunningEveryWholeTable(t *testing.T) {
	for _, c := range []struct {
		family                     topology.Family
		n, ports, states, messages int
		start                      []int
	}{
		{topology.Ring, 1, 1, 3, 1, nil},
		{topology.Ring, 3, 1, 2, 1, []int{1}},
		{topology.Ring, 3, 1, 2, 2, []int{1}},
		{topology.Ring, 2, 1, 3, 1, []int{1}},
		{topology.Ring, 2, 1, 3, 1, []int{2}},
		{topology.Biring, 1, 2, 2, 1, nil},
		{topology.Biring, 3, 2, 2, 1, nil},
		{topology.Line, 1, 1, 2, 2, nil},
		{topology.Line, 3, 2, 2, 1, nil},
		{topology.Line, 4, 2, 2, 1, nil},
	} {
		options := on(c.family, c.n)
		options.States, options.Messages, options.Start = c.states, c.messages, c.start
		options.Instances.Ports = topology.FixedPorts
		net, err := c.family.Network(c.n)
		require.NoError(t, err)
		require.Equal(t, bruteForce(net, c.ports, options), counts(automata(t, options).Sizes[0]), "%+v", c)
	}
}

func TestTheWitnessElectsWhateverItsOtherEntriesAre(t *testing.T) {
	witness := automata(t, on(topology.Line, 3)).Sizes[0].Witness
	require.True(t, witness.Stable)
	line, err := topology.Line.Network(3)
	require.NoError(t, err)
	for other := range 2 {
		a := table{2, 2, slices.Repeat([]int{other}, 4), slices.Repeat([]int{other}, 8)}
		for _, rule := range witness.Send {
			a.send[2*rule.State+rule.Port] = rule.Message
		}
		for _, rule := range witness.Step {
			a.step[4*rule.State+2*rule.Received[0]+rule.Received[1]] = rule.Next
		}
		states := make([]int, 3)
		for _, want := range witness.Run {
			require.Equal(t, want, states)
			states = a.round(line, states)
		}
		require.Equal(t, witness.Run[witness.LoopStart], states)
		require.Len(t, slices.DeleteFunc(states, func(s int) bool { return !slices.Contains(witness.Leaders, s) }), 1)
	}
}

func TestRefusals(t *testing.T) {
	for reason, change := range map[string]func(*impossible.Options){
		"behave differently": func(o *impossible.Options) { o.States, o.Messages = 9, 5 },
		"the limit is 12":    func(o *impossible.Options) { o.States = 1000 },
		"step table":         func(o *impossible.Options) { o.Messages = 1 << 62 },
		"at least 1 state":   func(o *impossible.Options) { o.States = -1 },
		"networks": func(o *impossible.Options) {
			o.Sizes, o.Instances.Ports = []int{99}, topology.AllPorts
		},
		"reads no UID":         func(o *impossible.Options) { o.Instances.UIDs = topology.Ascending() },
		"distinct UIDs":        func(o *impossible.Options) { o.Instances.UIDs = topology.AllOrders() },
		"already a leader":     func(o *impossible.Options) { o.Instances.Root = topology.AllRoots },
		"from 0 to 1":          func(o *impossible.Options) { o.Start = []int{2} },
		"given for 3 nodes":    func(o *impossible.Options) { o.Start = []int{0, 0, 0, 1} },
		"1 to 1000000 nodes, ": func(o *impossible.Options) { o.Sizes = []int{0} },
	} {
		options := on(topology.Biring, 3)
		change(&options)
		_, err := impossible.Automata(t.Context(), options)
		require.ErrorContains(t, err, reason)
	}
}

func TestCancellingGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := impossible.Automata(ctx, on(topology.Biring, 3))
	require.ErrorIs(t, err, context.Canceled)
	_, err = impossible.ByViews(ctx, on(topology.Biring, 3))
	require.ErrorIs(t, err, context.Canceled)
}

func BenchmarkAutomata(b *testing.B) {
	options := on(topology.Line, 4)
	options.States, options.Messages = 3, 1
	for b.Loop() {
		automata(b, options)
	}
}
