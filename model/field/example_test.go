package field_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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

var informed = properties.AtEnd("informed", properties.Nodes(func(n News) model.UID { return n.From },
	func(w properties.World[model.UID]) error {
		if w.Count(slices.Min(w.Instance().UIDs)) < w.Size() {
			return errors.New("some node does not hold the least UID")
		}
		return nil
	}))

func Example() {
	gossip := spec.Field("gossip", Gossip{}, topology.Graphs, properties.Settles(), informed)

	scope := spec.Scope{MinSize: 1, MaxSize: 3, Properties: []string{"self-stabilizing"}}
	result, err := explorer.Check(context.Background(), gossip, explorer.Options{Scope: scope})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict, "within", *result.Sizes[2].StabilizationRounds, "rounds")
	// Output: holds within 3 rounds
}

// Level has each node take one step towards each neighbour's number.
type Level struct{}

func (Level) Clean(n field.Node) int                           { return 2 * n.Rank() }
func (Level) Arbitrary(n field.Node, choose field.Chooser) int { return choose.Int(0, 2*n.Size()) }

func (Level) Fire(c field.Context[int]) int {
	for _, j := range c.Neighbours {
		c.Self += cmp.Compare(j.Export, c.Self)
	}
	return c.Self
}

// With share, two nodes at 2 and 4 meet at 3. With nbr inside rep, each then still hears the other's old number, and
// they swing past one another for ever.
func ExampleWithRepNbr() {
	for _, level := range []spec.Spec{
		spec.Field("share", Level{}, topology.Graphs, properties.Settles()),
		spec.Field("rep-nbr", field.WithRepNbr(Level{}), topology.Graphs, properties.Settles()),
	} {
		result, err := explorer.Check(context.Background(), level, explorer.Options{Scope: spec.Sizes(2, 2)})
		if err != nil {
			panic(err)
		}
		fmt.Println(level.Name(), result.Verdict)
	}
	// Output:
	// share holds
	// rep-nbr violated
}
