package model_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
)

func TestTheDiameterIsTheGreatestDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := model.Layout{Nodes: rapid.IntRange(1, 14).Draw(t, "n"), Directed: rapid.Bool().Draw(t, "directed")}
		out, in := make([]model.Port, layout.Nodes), make([]model.Port, layout.Nodes)
		add := func(from, to int) {
			layout.Links = append(layout.Links, model.Link{From: from, FromPort: out[from], To: to, ToPort: in[to], Weight: model.MaxWeight})
			out[from], in[to] = out[from]+1, in[to]+1
		}
		node := rapid.IntRange(0, layout.Nodes-1)
		for range rapid.IntRange(0, 2*layout.Nodes).Draw(t, "edges") {
			from, to := node.Draw(t, "from"), node.Draw(t, "to")
			if add(from, to); !layout.Directed && from != to {
				add(to, from)
			}
		}
		network, err := model.NewNetwork(layout)
		require.NoError(t, err)
		want := 0
		for from := range layout.Nodes {
			want = max(want, slices.Max(network.Hops(from)))
		}
		require.Equal(t, want, network.Diameter())
	})
}
