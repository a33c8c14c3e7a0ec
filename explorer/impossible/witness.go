package impossible

import "slices"

// Witness is an automaton that elects one leader, with its run. It lists the entries that the run reads; the others
// do not matter. Message values count from 1, and 0 is nothing.
type Witness struct {
	Network Network    `json:"network"`
	Send    []SendRule `json:"send"`
	Step    []StepRule `json:"step"`
	Leaders []int      `json:"leader_states"`
	// Run holds the nodes' states in each round from 0. After the last round it goes on at LoopStart.
	Run       [][]int `json:"run"`
	LoopStart int     `json:"loop_start"`
	// Stable says that only one node is ever leader, and that it stays so.
	Stable bool `json:"stable"`
	_      struct{}
}

// SendRule is an entry of a send table.
type SendRule struct {
	State   int `json:"state"`
	Port    int `json:"port"`
	Message int `json:"message"`
	_       struct{}
}

// StepRule is an entry of a step table.
type StepRule struct {
	State int `json:"state"`
	// Received is by port.
	Received []int `json:"received"`
	Next     int   `json:"next"`
	_        struct{}
}

// isStable reports whether, in a run that succeeds, the first leader stays leader.
func (t *trial) isStable(leaders stateSet) bool {
	leader := -1
	for round := range len(t.rounds) + 1 {
		now := slices.IndexFunc(t.states(round), func(state byte) bool { return leaders>>state&1 == 1 })
		if leader >= 0 && now != leader {
			return false
		}
		leader = now
	}
	return true
}

func (t *trial) witness(leaders stateSet) *Witness {
	w := &Witness{Network: describe(t.net), Send: []SendRule{}, LoopStart: t.loop, Stable: t.isStable(leaders)}
	for index, message := range t.send {
		if message != unfilled {
			w.Send = append(w.Send, SendRule{State: index / t.ports, Port: index % t.ports, Message: message})
		}
	}
	for index, next := range t.step {
		if next == unfilled {
			continue
		}
		rule := StepRule{State: index, Received: make([]int, t.ports), Next: next}
		for port := t.ports - 1; port >= 0; port-- {
			rule.State, rule.Received[port] = rule.State/(t.options.Messages+1), rule.State%(t.options.Messages+1)
		}
		w.Step = append(w.Step, rule)
	}
	for state := range t.used.states {
		if leaders>>state&1 == 1 {
			w.Leaders = append(w.Leaders, state)
		}
	}
	for round := range t.rounds {
		states := make([]int, t.net.Size())
		for node, state := range t.states(round) {
			states[node] = int(state)
		}
		w.Run = append(w.Run, states)
	}
	return w
}
