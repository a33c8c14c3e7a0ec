package checktest_test

import (
	"fmt"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/explorer/checktest"
)

func Example() {
	t := new(recorder) // In a test, this is its *testing.T.
	result := checktest.Holds(t, lcr.Spec, checktest.Sizes(1, 5))
	fmt.Println(result.Verdict, "on", result.Sizes[4].Instances, "rings of 5")

	checktest.HoldsOnSamples(t, lcr.Spec, checktest.Sizes(10, 20), checktest.Runs(10))

	found := checktest.Violates(t, lcr.Spec.Variant("forward-all"), "unique-leader")
	fmt.Println("two leaders on a ring of", found.N)
	// Output:
	// holds on 24 rings of 5
	// two leaders on a ring of 2
}
