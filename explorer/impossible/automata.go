package impossible

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

const (
	maxStates = 12
	// maxTable limits the entries of a step table, and so the length of the counts.
	maxTable = 1 << 16
	// maxWork limits the estimated work of all runs together, to a minute or two.
	maxWork = 1e10
)

// AutomataResult says how every automaton of one size fares.
type AutomataResult struct {
	// Impossible is true if no automaton succeeds on any network.
	Impossible bool           `json:"impossible"`
	Scope      string         `json:"scope"`
	States     int            `json:"states"`
	Messages   int            `json:"messages"`
	Sizes      []AutomataSize `json:"sizes"`
	_          struct{}
}

// AutomataSize is the answer at one size. Where that has several networks or port numberings, an automaton counts once
// on each. ElectNobody, ElectSeveral and Succeed add up to Automata.
type AutomataSize struct {
	N        int      `json:"n"`
	Networks uint64   `json:"networks"`
	Automata *big.Int `json:"automata"`
	// ElectNobody never have two leaders, and again and again have none.
	ElectNobody *big.Int `json:"elect_nobody"`
	// LoseLeader are those of ElectNobody that have a leader at some time.
	LoseLeader *big.Int `json:"lose_leader"`
	// ElectSeveral have two leaders at some time.
	ElectSeveral *big.Int `json:"elect_several"`
	// Succeed never have two leaders, and from some round on always have one.
	Succeed *big.Int `json:"succeed"`
	// Witness is an automaton that succeeds, if there is one.
	Witness *Witness `json:"witness,omitempty"`
	_       struct{}
}

// Automata runs every automaton with the given numbers of states and message values on each network.
//
// With d ports, the most that a node of the network has, an automaton is a send table (state and port to a value or
// nothing), a step table (state and what arrived on each port to a state) and a set of leader states. A port that a
// node lacks receives nothing. Automata that agree on every entry that a run reads are run once and counted together.
func Automata(ctx context.Context, options Options) (*AutomataResult, error) {
	options, err := options.resolve()
	if err == nil {
		err = options.checkAutomata()
	}
	if err != nil {
		return nil, err
	}
	spaces, err := planAutomata(ctx, options)
	if err != nil {
		return nil, err
	}
	result := &AutomataResult{
		Impossible: true, Scope: options.describe(model.KnowsNothing),
		States: options.States, Messages: options.Messages,
	}
	if len(options.Start) > 0 {
		result.Scope += fmt.Sprintf(", first nodes starting in states %v", options.Start)
	}
	for i, space := range spaces {
		size := AutomataSize{
			N: options.Sizes[i], Networks: space.Count().Uint64(), Automata: new(big.Int), ElectNobody: new(big.Int),
			LoseLeader: new(big.Int), ElectSeveral: new(big.Int), Succeed: new(big.Int),
		}
		for _, instance := range space.Range(0, math.MaxUint64) {
			if err := options.checkTable(instance.Network); err != nil {
				return nil, err
			}
			net, err := options.numberedForAutomata(ctx, instance.Network)
			if err != nil {
				return nil, err
			}
			if err := size.add(ctx, newTrial(net, options)); err != nil {
				return nil, err
			}
		}
		result.Impossible = result.Impossible && size.Succeed.Sign() == 0
		result.Sizes = append(result.Sizes, size)
	}
	return result, nil
}

// numberedForAutomata takes the start states for all that the nodes know.
func (o Options) numberedForAutomata(ctx context.Context, net *model.Network) (*model.Network, error) {
	inputs := make([]model.UID, net.Size())
	for node, state := range o.Start {
		inputs[node] = model.UID(state)
	}
	return o.numbered(ctx, model.Instance{Network: net, UIDs: inputs}, model.KnowsUID)
}

func (o Options) checkAutomata() error {
	switch {
	case o.States < 1 || o.Messages < 1:
		return fmt.Errorf("an automaton has at least 1 state and 1 message value, not %d and %d", o.States, o.Messages)
	case o.States > maxStates:
		return fmt.Errorf("%d states are %w: the limit is %d", o.States, ErrTooLarge, maxStates)
	case !o.Instances.UIDs.IsZero() && o.Instances.UIDs != topology.Identical():
		return errors.New("an automaton reads no UID")
	case o.Instances.Weights == topology.AllWeights || o.Instances.Weights == topology.TiedWeights:
		return errors.New("an automaton reads no weight")
	case len(o.Start) > 0 && len(o.Start) > slices.Min(o.Sizes):
		return fmt.Errorf("%d start states are given for %d nodes", len(o.Start), slices.Min(o.Sizes))
	case slices.ContainsFunc(o.Start, func(state int) bool { return state < 0 || state >= o.States }):
		return fmt.Errorf("start states are from 0 to %d, not %v", o.States-1, o.Start)
	}
	return nil
}

// planAutomata returns the networks of each size, unless running the automata on them would take too long.
func planAutomata(ctx context.Context, o Options) ([]*topology.Space, error) {
	const sampled = 16
	var spaces []*topology.Space
	work := 0.0
	for _, n := range o.Sizes {
		space, err := o.Instances.Space(topology.Digraphs, model.KnowsNothing, n)
		if err != nil {
			return nil, err
		}
		if !space.Count().IsUint64() || space.Count().Uint64() > maxWork {
			return nil, fmt.Errorf("n=%d is %w: it has %s networks", n, ErrTooLarge, short(space.Count()))
		}
		count := space.Count().Uint64()
		samples := min(count, sampled)
		for i := range samples {
			net := space.At(count - 1 - i*count/samples).Network
			if err := o.checkTable(net); err != nil {
				return nil, err
			}
			each, err := newTrial(net, o).estimate(ctx)
			if err != nil {
				return nil, err
			}
			if work += each * float64(count) / float64(samples); work > maxWork {
				return nil, fmt.Errorf("n=%d is %w: it has %s automata, too many of which behave differently; "+
					"use fewer states or messages, or decide by views",
					n, ErrTooLarge, short(newTrial(net, o).automata()))
			}
		}
		spaces = append(spaces, space)
	}
	return spaces, ctx.Err()
}

func (o Options) checkTable(net *model.Network) error {
	ports := mostPorts(net)
	if float64(o.States)*math.Pow(float64(o.Messages)+1, float64(ports)) > maxTable {
		return fmt.Errorf("n=%d is %w: with %d ports a step table has more than %d entries; decide by views",
			net.Size(), ErrTooLarge, ports, maxTable)
	}
	return nil
}

func mostPorts(net *model.Network) int {
	ports := 1
	for node := range net.Size() {
		ports = max(ports, len(net.Out(node)), len(net.In(node)))
	}
	return ports
}

// add runs all the automata on one network.
func (s *AutomataSize) add(ctx context.Context, t *trial) error {
	tallies := map[usage]*[outcomes]int64{}
	var choices odometer
	for more := true; more; more = choices.advance(t.rewind) {
		if err := t.run(ctx, choices.choose); err != nil {
			return err
		}
		tally := tallies[t.used]
		if tally == nil {
			tally = new([outcomes]int64)
			tallies[t.used] = tally
		}
		for leaders := range stateSet(1) << t.used.states {
			outcome := t.outcome(leaders)
			if tally[outcome]++; outcome == succeeds {
				s.offer(t, leaders)
			}
		}
	}
	for used, tally := range tallies {
		each := t.standsFor(used)
		for outcome, totals := range [outcomes][]*big.Int{
			electsNobody: {s.ElectNobody}, losesLeader: {s.ElectNobody, s.LoseLeader},
			electsSeveral: {s.ElectSeveral}, succeeds: {s.Succeed},
		} {
			for _, total := range append(totals, s.Automata) {
				total.Add(total, new(big.Int).Mul(each, big.NewInt(tally[outcome])))
			}
		}
	}
	return nil
}

// offer keeps the first witness, unless a later one has the merit that its leader stays put.
func (s *AutomataSize) offer(t *trial, leaders stateSet) {
	if s.Witness == nil || !s.Witness.Stable && t.isStable(leaders) {
		s.Witness = t.witness(leaders)
	}
}
