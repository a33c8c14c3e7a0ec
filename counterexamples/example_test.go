package counterexamples_test

import (
	"fmt"
	"log"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/internal/specimen"
)

// A stored counterexample reproduces on the algorithm that made it, and no longer on its repair.
func ExampleReplay() {
	trace, err := counterexamples.Load("testdata/v1/sync.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Violation.Property, "after", trace.Len(), "rounds")
	for _, flaw := range []specimen.Flaw{specimen.ForwardsAll, specimen.Sound} {
		replayed, err := counterexamples.Replay(specimen.Election(flaw), trace)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("reproduced:", replayed.Reproduced, "gone:", replayed.Gone)
	}
	// Output:
	// unique-leader after 3 rounds
	// reproduced: true gone: false
	// reproduced: false gone: true
}
