package impossible_test

import (
	"context"
	"fmt"
	"log"

	"github.com/recount-checker/recount/explorer/impossible"
	"github.com/recount-checker/recount/model/topology"
)

func ExampleAutomata() {
	result, err := impossible.Automata(context.Background(), impossible.Options{
		Instances: topology.Selection{Family: topology.Ring}, Sizes: []int{1, 2, 3}, States: 2, Messages: 1,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// possible: some automaton elects one leader (states: 2, message values: 1)
	// scope: one-way rings, no UIDs read, fixed ports
	//
	//   n  networks  automata  elect nobody  elect several  succeed
	//   1         1       256           144              0      112
	//   2         1       256            96            160        0
	//   3         1       256            96            160        0
	//
	// One that succeeds at n=1:
	//   neighbours by port: 0→{0}
	//   state 0 sends nothing on port 0
	//   state 0 on receiving (nothing) goes to 0
	//   leader states: [0]
	//   round 0: 0*
	//   and so on from round 0 for ever
}

func ExampleByViews() {
	result, err := impossible.ByViews(context.Background(), impossible.Options{
		Instances: topology.Selection{Family: topology.Line, Ports: topology.AllPorts}, Sizes: []int{4},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// possible: in some case a deterministic anonymous algorithm can elect a leader
	// scope: lines, no UIDs read, every port numbering, unit weights
	//
	//   n  cases  impossible  possible
	//   4      4           2         2
	//
	// Impossible at n=4, since every node has a twin:
	//   neighbours by port: 0→{1}  1→{0, 2}  2→{3, 1}  3→{2}
	//   classes of nodes that cannot be told apart: {0, 3} {1, 2}
	//
	// Possible at n=4, since a node that is alone in its class can lead:
	//   neighbours by port: 0→{1}  1→{0, 2}  2→{1, 3}  3→{2}
	//   classes of nodes that cannot be told apart: {0} {1} {2} {3}
}
