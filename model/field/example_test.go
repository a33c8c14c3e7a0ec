package field_test

import (
	"context"
	"fmt"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// News is a node's export: how far the first node is, and that node's UID as far as this one has heard.
type News struct {
	Distance model.Distance
	From     model.UID
}

// Gossip tells every node the least UID.
type Gossip struct{}

func (Gossip) Clean(n field.Node) News { return News{model.Infinite, n.UID()} }

func (Gossip) Arbitrary(n field.Node, choose field.Chooser) News {
	return News{choose.Distance(n.Horizon()), choose.UID()}
}

func (Gossip) Fire(c field.Context[News]) News {
	d, parent := field.Gradient(c, func(n News) model.Distance { return n.Distance }, c.Rank() == 1, c.Horizon())
	return News{d, field.Broadcast(c, func(n News) model.UID { return n.From }, parent, c.UID())}
}

func Example() {
	informed := properties.AtEnd("informed", properties.Every(func(n News) bool { return n.From == 1 }))
	gossip := spec.Field("gossip", Gossip{}, topology.Graphs, properties.Settles(), informed)

	scope := spec.Scope{MinSize: 1, MaxSize: 3, Properties: []string{"self-stabilizing"}}
	result, err := explorer.Check(context.Background(), gossip, explorer.Options{Scope: scope})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict, "within", *result.Sizes[2].StabilizationRounds, "rounds")
	// Output: holds within 3 rounds
}
