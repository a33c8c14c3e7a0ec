package render_test

import (
	"log"
	"os"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/render"
)

func ExampleText() {
	trace, err := counterexamples.Load("../testdata/v1/field.json")
	if err != nil {
		log.Fatal(err)
	}
	if err = render.Text(os.Stdout, trace, render.Options{Width: 80}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// maximum on a network of 3 nodes (field, scheduler=lock-step, start=clean)
	// Links: 1–2, 2–3
	//
	// step │ action     │ node 1 │ node 2 │ node 3
	// ────────────────────────────────────────────
	//    0 │ start      │ 1      │ 2      │ 3
	//    1 │ round      │ *2     │ *3     │
	//    2 │ round      │ *3     │        │
	//      │ at the end │ 3      │ 3      │ 3
	//
	// * changed in that step
	// This run of 2 steps shows no violation.
}
