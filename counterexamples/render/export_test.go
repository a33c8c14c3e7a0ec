package render

import (
	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model"
)

// CausalSlice returns which steps are in the slice, and the last step that each node contributes to.
func CausalSlice(t *counterexamples.Trace) (steps []bool, until []int, err error) {
	story, err := NewStory(t)
	if err != nil {
		return nil, nil, err
	}
	past := story.shown(Options{Slice: true})
	return past.steps, past.until, nil
}

// Place returns where each node is drawn.
func Place(net *model.Network) []complex128 {
	var points []complex128
	for _, p := range place(net).points {
		points = append(points, complex(p.x, p.y))
	}
	return points
}
