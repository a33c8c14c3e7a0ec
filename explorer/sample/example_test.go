package sample_test

import (
	"context"
	"fmt"
	"log"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func ExampleRun() {
	result, err := sample.Run(context.Background(), lcr.Spec.Variant("forward-all"), sample.Options{Scope: spec.Sizes(1, 40)})
	if err != nil {
		log.Fatal(err)
	}
	found := result.Counterexample
	fmt.Println(found.Property, "fails on ring", found.Trace.UIDs, "in round", found.Steps)
	// Output: unique-leader fails on ring [1 2] in round 2
}

// Within rapid.Check, call Draw in place of Example.
func ExampleNetworks() {
	tree := sample.Networks(topology.Tree, 100).Example(1)
	fmt.Println(tree.Size(), "nodes and", len(tree.Links())/2, "edges")
	// Output: 100 nodes and 99 edges
}
