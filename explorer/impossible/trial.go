package impossible

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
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

func (u usage) entries() int { return u.sends + u.steps }

type stateSet uint32

// census sums up one round.
type census struct {
	// held has the states that some node is in, and shared those that two have been in at once, now or before.
	held, shared stateSet
	hash         uint32
	used         usage
}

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
	t.history = make([]byte, net.Size())
	for node, state := range options.Start {
		t.history[node], t.given = byte(state), max(t.given, state+1)
	}
	t.used.states = t.given
	t.rounds = []census{t.census(t.history, 0)}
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

// rewind returns to the start of the last round that began with at most the given number of entries filled, so that
// runs which share their first choices share their first rounds. It returns the number of entries still filled.
func (t *trial) rewind(keep int) int {
	round := len(t.rounds) - 1
	for t.rounds[round].used.entries() > keep {
		round--
	}
	t.rounds, t.history, t.used = t.rounds[:round+1], t.history[:(round+1)*t.net.Size()], t.rounds[round].used
	for _, entry := range t.filled[t.used.entries():] {
		*entry = unfilled
	}
	t.filled = t.filled[:t.used.entries()]
	return len(t.filled)
}

// run follows one automaton until the network's state repeats. Choose picks each entry that the run reads.
func (t *trial) run(ctx context.Context, choose func(options int) int) error {
	for len(t.rounds) < maxRounds {
		last := len(t.rounds) - 1
		// Once every state has been held by two nodes at a time, nothing that follows can change an outcome.
		if t.rounds[last].shared == 1<<t.options.States-1 {
			t.loop = 0
			return ctx.Err()
		}
		before := t.states(last)
		for node := range before {
			t.history = append(t.history, t.next(before, node, choose))
		}
		now := t.states(last + 1)
		present := t.census(now, t.rounds[last].shared)
		for round := range t.rounds {
			if t.rounds[round].hash == present.hash && bytes.Equal(t.states(round), now) {
				t.loop = round
				return ctx.Err()
			}
		}
		t.rounds = append(t.rounds, present)
	}
	return fmt.Errorf("n=%d is %w: a run has not repeated after %d rounds", t.net.Size(), ErrTooLarge, maxRounds)
}

func (t *trial) states(round int) []byte { return t.history[round*t.net.Size():][:t.net.Size()] }

func (t *trial) census(states []byte, shared stateSet) census {
	c := census{shared: shared, used: t.used}
	for _, state := range states {
		c.shared |= c.held & (1 << state)
		c.held |= 1 << state
		c.hash = c.hash*31 + uint32(state)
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
	if leaders == 0 {
		return electsNobody
	}
	if t.rounds[len(t.rounds)-1].shared&leaders != 0 {
		return electsSeveral
	}
	ever, atEnd := false, true
	for round := range t.rounds {
		led := t.rounds[round].held & leaders
		if led&(led-1) != 0 {
			return electsSeveral
		}
		ever, atEnd = ever || led != 0, atEnd && (led != 0 || round < t.loop)
	}
	switch {
	case atEnd:
		return succeeds
	case ever:
		return losesLeader
	}
	return electsNobody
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

// advance moves to the next sequence, and reports whether there is one. Rewind is told how many choices are
// unchanged, and returns how many of those will not be asked for again.
func (o *odometer) advance(rewind func(keep int) int) bool {
	last := len(o.chosen) - 1
	for last >= 0 && o.chosen[last] == o.options[last]-1 {
		last--
	}
	if last < 0 {
		return false
	}
	o.chosen[last]++
	o.chosen, o.options, o.depth = o.chosen[:last+1], o.options[:last+1], rewind(last)
	return true
}
