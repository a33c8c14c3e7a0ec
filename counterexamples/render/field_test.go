package render_test

import (
	"io"
	"math"
	"math/cmplx"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples/internal/specimen"
	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func instanceOf(t require.TestingT, family topology.Family, n int) model.Instance {
	instance, err := topology.Selection{Family: family}.One(topology.Graphs, model.KnowsUID, n)
	require.NoError(t, err)
	return instance
}

// blocks divides a square grid into square groups, each with one leader.
func blocks(side, block int) []spec.Mark {
	marks := make([]spec.Mark, side*side)
	for i := range marks {
		row, column := i/side, i%side
		marks[i] = spec.Mark{Group: strconv.Itoa(row/block*side + column/block), Leader: row%block == 0 && column%block == 0}
	}
	return marks
}

func TestFieldOnAGrid(t *testing.T) {
	const side, block = 20, 4
	marks := blocks(side, block)
	var svg strings.Builder
	require.NoError(t, render.Field(&svg, instanceOf(t, topology.Grid, side*side), marks, nil))
	drawn := readSVG(t, svg.String())
	assert.Contains(t, drawn.text, "400 nodes, 25 groups, 25 leaders")
	assert.Len(t, drawn.byClass["leader"], 25)
	assert.Equal(t, 2*4*side, strings.Count(drawn.byClass["border"][0]["d"], "M"), "four lines each way")
	tiles := drawn.byClass["node"]
	require.Len(t, tiles, side*side)
	for i, tile := range tiles[:len(tiles)-side] {
		assert.Equal(t, tile["x"], tiles[i+side]["x"])
		for _, other := range []int{i + side, min(i+1, i/side*side+side-1)} {
			assert.Equal(t, marks[i].Group == marks[other].Group, tile["fill"] == tiles[other]["fill"])
		}
	}
}

func TestFieldOnAGraph(t *testing.T) {
	star := instanceOf(t, topology.Star, 4)
	layout := star.Network.Layout()
	layout.Names = []string{specimen.Hostile + "\x00", "b", "c", "d"}
	var err error
	star.Network, err = model.NewNetwork(layout)
	require.NoError(t, err)
	marks := []spec.Mark{{Group: specimen.Hostile, Leader: true}, {Group: specimen.Hostile}, {Group: "other"}, {}}
	var svg strings.Builder
	require.NoError(t, render.Field(&svg, star, marks, star.Network.In(3)))
	drawn := readSVG(t, svg.String())
	assert.Equal(t, 4, drawn.elements["circle"])
	for _, class := range []string{"leader", "link", "border", "severed"} {
		require.Len(t, drawn.byClass[class], 1, class)
		assert.Equal(t, 1, strings.Count(drawn.byClass[class][0]["d"], "M"), class)
	}
	assert.Contains(t, drawn.text, "node "+specimen.Hostile+`\x00, group `+specimen.Hostile+", leader")

	require.EqualError(t, render.Field(io.Discard, star, marks[:1], nil), "1 mark for 4 nodes")
	require.ErrorContains(t, render.Field(io.Discard, star, marks, []int{6}), "severed link 6")
}

func TestARingIsDrawnClockwise(t *testing.T) {
	points := render.Place(instanceOf(t, topology.Biring, 8).Network)
	centre := (points[0] + points[4]) / 2
	for i, p := range points {
		assert.InDelta(t, math.Pi/4, cmplx.Phase((points[(i+1)%8]-centre)/(p-centre)), 0.01)
	}
}

// A grid that is numbered out of order is not recognised, so the general layout has to find its shape.
func TestTheGeneralLayoutUnfoldsAShuffledGrid(t *testing.T) {
	for _, side := range []int{6, 25} {
		n := side * side
		var edges []topology.Edge
		for _, link := range instanceOf(t, topology.Grid, n).Network.Links() {
			if link.From < link.To {
				edges = append(edges, topology.Edge{From: link.From * 17 % n, To: link.To * 17 % n})
			}
		}
		net, err := topology.FromEdges(n, false, edges)
		require.NoError(t, err)
		points := render.Place(net)
		assert.Equal(t, points, render.Place(net))
		longest, closest := 0.0, math.Inf(1)
		for _, edge := range edges {
			longest = max(longest, cmplx.Abs(points[edge.From]-points[edge.To]))
		}
		for i, p := range points {
			for _, q := range points[:i] {
				closest = min(closest, cmplx.Abs(p-q))
			}
		}
		assert.Less(t, longest, 2.0, side)
		assert.Greater(t, closest, 0.56, side) // More than enlarging a tangle would give.
	}
}

func BenchmarkField100By100(b *testing.B) {
	grid, marks := instanceOf(b, topology.Grid, 100*100), blocks(100, 5)
	for b.Loop() {
		require.NoError(b, render.Field(io.Discard, grid, marks, nil))
	}
}
