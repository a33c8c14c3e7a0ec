package topology_test

import (
	"fmt"
	"log"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func ExampleSelection_Space() {
	rings, err := topology.Selection{}.Space(topology.Rings, model.KnowsUID, 4)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rings.Count(), "rings")
	for index, ring := range rings.Range(3, 6) {
		fmt.Println(index, ring.UIDs)
	}
	// Output:
	// 6 rings
	// 3 [1 3 4 2]
	// 4 [1 4 2 3]
	// 5 [1 4 3 2]
}

func ExampleViews() {
	ring, err := topology.Selection{UIDs: topology.Exactly(1, 1, 2, 1, 1, 2)}.One(topology.Rings, model.KnowsUID, 6)
	if err != nil {
		log.Fatal(err)
	}
	views := topology.NewViews(ring, model.KnowsUID)
	for changed := true; changed; changed = views.Deepen() {
		fmt.Println(views.Classes())
	}
	// Output:
	// [[0 1 3 4] [2 5]]
	// [[0 3] [1 4] [2 5]]
}
