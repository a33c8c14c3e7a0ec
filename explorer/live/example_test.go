package live_test

import (
	"context"
	"fmt"
	"log"

	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer/live"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func Example() {
	ring, err := topology.Ring.Network(3)
	if err != nil {
		log.Fatal(err)
	}
	cluster := live.Async(lcrasync.Algorithm{}, model.Instance{Network: ring, UIDs: []model.UID{20, 30, 10}})
	cluster.Transport = live.TCP("127.0.0.1:0", "127.0.0.1:0", "127.0.0.1:0")
	cluster.Record = true
	outcome, err := cluster.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	trace, err := live.Trace(lcrasync.Spec, spec.Scope{}, outcome.Log)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.States[1], "after", trace.Len(), "deliveries")
	// Output: {30 leader} after 5 deliveries
}
