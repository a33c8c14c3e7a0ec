package impossible

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/recount-checker/recount/model"
)

const (
	unfilled = -1
	// maxRounds gives up on a run that has not repeated.
	maxRounds = 10_000
)

// trial runs automata on one network, and fills in an entry of a table only when a run first reads it. States and
// message values are numbered in the order of their first use, since renaming them changes nothing.
type trial struct {
	net     *model.Network
	options Options
	ports   int
	// given is the number of states that have a name before the run: those up to the largest start state.
	given int

	// send is by state and port, and holds 0 for nothing. step is by state, then each port's arrival.
	send, step []int
	filled     []*int
	used       usage

	// history holds the nodes' states in each round. The round after the last repeats round loop.
	history []byte
	rounds  []census
	loop    int
}

// usage is how much of an automaton one run settles.
type usage struct{ states, messages, sends, steps int }

type stateSet uint32

// census says which states at least one node is in, and which at least two.
type census struct{ some, several stateSet }

type outcome int

const (
	electsNobody outcome = iota
	losesLeader
	electsSeveral
	succeeds
	outcomes
)

func newTrial(net *model.Network, options Options) *trial {
	t := &trial{net: net, options: options, ports: mostPorts(net), given: 1}
	for _, state := range options.Start {
		t.given = max(t.given, state+1)
	}
	t.send = slices.Repeat([]int{unfilled}, options.States*t.ports)
	t.step = slices.Repeat([]int{unfilled}, options.States*int(power(options.Messages+1, t.ports).Int64()))
	return t
}

func power(base, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
}

// automata counts all the automata.
func (t *trial) automata() *big.Int { return t.standsFor(usage{}) }

// standsFor counts the automata that one run with one choice of leaders among its states stands for: every value of
// the entries that it did not read, and every naming of the states and messages that it brought into use.
func (t *trial) standsFor(used usage) *big.Int {
	states, messages := t.options.States, t.options.Messages
	count := power(2, states-used.states)
	count.Mul(count, power(messages+1, len(t.send)-used.sends))
	count.Mul(count, power(states, len(t.step)-used.steps))
	count.Mul(count, new(big.Int).MulRange(int64(states-used.states+1), int64(states-t.given)))
	return count.Mul(count, new(big.Int).MulRange(int64(messages-used.messages+1), int64(messages)))
}

// run follows one automaton until the network's state repeats. Choose picks each entry that the run reads.
func (t *trial) run(ctx context.Context, choose func(options int) int) error {
	for _, entry := range t.filled {
		*entry = unfilled
	}
	n := t.net.Size()
	t.filled, t.rounds, t.used = t.filled[:0], t.rounds[:0], usage{states: t.given}
	t.history = append(t.history[:0], make([]byte, n)...)
	for node, state := range t.options.Start {
		t.history[node] = byte(state)
	}
	var shared stateSet
	for round := range maxRounds {
		now := t.states(round)
		present := countStates(now)
		for t.loop = range t.rounds {
			if t.rounds[t.loop] == present && bytes.Equal(t.states(t.loop), now) {
				return ctx.Err()
			}
		}
		t.rounds = append(t.rounds, present)
		// Once every state has been held by two nodes at a time, nothing that follows can change an outcome.
		if shared |= present.several; shared == 1<<t.options.States-1 {
			t.loop = 0
			return ctx.Err()
		}
		for node := range n {
			t.history = append(t.history, t.next(now, node, choose))
		}
	}
	return fmt.Errorf("n=%d is %w: a run has not repeated after %d rounds", n, ErrTooLarge, maxRounds)
}

func (t *trial) states(round int) []byte { return t.history[round*t.net.Size():][:t.net.Size()] }

func countStates(states []byte) (c census) {
	for _, state := range states {
		c.several |= c.some & (1 << state)
		c.some |= 1 << state
	}
	return c
}

// next returns a node's state after a round.
func (t *trial) next(now []byte, node int, choose func(int) int) byte {
	index, in := int(now[node]), t.net.In(node)
	for port := range t.ports {
		index *= t.options.Messages + 1
		if port >= len(in) {
			continue
		}
		link := &t.net.Links()[in[port]]
		sent := &t.send[int(now[link.From])*t.ports+int(link.FromPort)]
		if *sent == unfilled {
			*sent = choose(1 + min(t.used.messages+1, t.options.Messages))
			t.filled, t.used.sends, t.used.messages = append(t.filled, sent), t.used.sends+1, max(t.used.messages, *sent)
		}
		index += *sent
	}
	state := &t.step[index]
	if *state == unfilled {
		*state = choose(min(t.used.states+1, t.options.States))
		t.filled, t.used.steps, t.used.states = append(t.filled, state), t.used.steps+1, max(t.used.states, *state+1)
	}
	return byte(*state)
}

// outcome judges the last run under one choice of leader states.
func (t *trial) outcome(leaders stateSet) outcome {
	ever, atEnd := false, true
	for round, c := range t.rounds {
		if c.several&leaders != 0 || bits.OnesCount32(uint32(c.some&leaders)) > 1 {
			return electsSeveral
		}
		led := c.some&leaders != 0
		ever, atEnd = ever || led, atEnd && (led || round < t.loop)
	}
	switch {
	case atEnd:
		return succeeds
	case ever:
		return losesLeader
	}
	return electsNobody
}

// estimate predicts the steps that all runs will take, from the branching along random ones (Knuth).
func (t *trial) estimate(ctx context.Context) float64 {
	const mostProbes, budget = 2000, 1e7
	random := rand.New(rand.NewPCG(1, 1))
	probes, spent, sum := 0.0, 0.0, 0.0
	for ; probes < mostProbes && spent < budget; probes++ {
		runs := 1.0
		// An error here comes again in the real runs, if they are started.
		_ = t.run(ctx, func(options int) int {
			// The last option brings a new state or value into use. Most of the work lies that way, so favour it.
			choice, chance := options-1, 0.5/float64(options)
			if random.IntN(2) == 0 {
				choice = random.IntN(options)
			}
			if choice == options-1 {
				chance += 0.5
			}
			runs /= chance
			return choice
		})
		spent, sum = spent+t.steps(), sum+runs*t.steps()
	}
	return sum / probes
}

// steps measures the work of following and judging the last run.
func (t *trial) steps() float64 {
	return float64(len(t.rounds) * (t.net.Size()*(t.ports+1) + 1<<t.used.states))
}

// odometer makes every sequence of choices in turn.
type odometer struct {
	chosen, options []int
	depth           int
}

func (o *odometer) choose(options int) int {
	if o.depth == len(o.chosen) {
		o.chosen, o.options = append(o.chosen, 0), append(o.options, options)
	}
	o.depth++
	return o.chosen[o.depth-1]
}

// advance moves to the next sequence, and reports whether there is one.
func (o *odometer) advance() bool {
	last := len(o.chosen) - 1
	for last >= 0 && o.chosen[last] == o.options[last]-1 {
		last--
	}
	if last < 0 {
		return false
	}
	o.chosen[last]++
	o.chosen, o.options, o.depth = o.chosen[:last+1], o.options[:last+1], 0
	return true
}
