package model_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

func TestCollectionsRefuseNegativeZeroAndNaN(t *testing.T) {
	type reading struct{ at [1]float32 }
	// Each holds a 0 already, which == would take for the -0.
	seq, set, table := model.SeqOf(0.0), model.SetOf(0.0), model.Map[float64, float64]{}.With(0, 0)
	for _, bad := range []float64{math.Copysign(0, -1), math.NaN()} {
		for name, put := range map[string]func(){
			"a new sequence": func() { model.SeqOf(bad) },
			"an item":        func() { seq.With(0, bad) },
			"a member":       func() { set.With(bad) },
			"a key":          func() { table.With(bad, 0) },
			"a value":        func() { table.With(0, bad) },
			"a field":        func() { model.SeqOf(reading{}).With(0, reading{[1]float32{float32(bad)}}) },
		} {
			require.ErrorContains(t, kernel.Guard(put), fmt.Sprintf("is %v, which a state or message cannot hold", bad), name)
		}
		_, err := kernel.Unpack[model.Seq[float64]](append(append([]byte{1}, kernel.Pack(bad)...), 0))
		require.Error(t, err)
	}
	assert.Equal(t, "[0 -1.5 +Inf]", seq.Append(-1.5, math.Inf(1)).String())
}
