package complexity_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"log"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmax"
	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/itairodeh"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/complexity"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

func Example() {
	report, err := complexity.Measure(context.Background(), []spec.Spec{lcr.Spec}, complexity.Options{Scope: spec.Sizes(3, 4)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Algorithms[0].Sizes[1].Messages.Mean)
	if err := report.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 25/3
	// lcr: n = 3..4, one-way rings, every order of UIDs 1..n, no faults; also in full: UIDs from 1..n+2 at n = 3..4
	// claims from 2n-1 to n(n+1)/2 messages; exactly n rounds
	//
	// messages
	//   n  instances  best  mean  worst  claimed  worst case
	//   3          2     5  5.50      6     5..6  ring 1,3,2
	//   4          6     7  8.33     10    7..10  ring 1,4,3,2
	//
	// rounds
	//   n  instances  best  mean  worst  claimed  worst case
	//   3          2     3  3.00      3        3  ring 1,2,3
	//   4          6     4  4.00      4        4  ring 1,2,3,4
}

func measure(t *testing.T, scope spec.Scope, algorithms ...spec.Spec) *complexity.Report {
	report, err := complexity.Measure(t.Context(), algorithms, complexity.Options{Scope: scope})
	require.NoError(t, err)
	return report
}

// Chang and Roberts showed that the mean is n times the nth harmonic number.
func TestLCRMatchesItsClosedForms(t *testing.T) {
	report, harmonic := measure(t, spec.Sizes(1, 9), lcr.Spec), new(big.Rat)
	require.Len(t, report.Algorithms[0].Sizes, 9)
	for _, size := range report.Algorithms[0].Sizes {
		n := size.N
		harmonic.Add(harmonic, big.NewRat(1, int64(n)))
		require.Equal(t, new(big.Rat).Mul(harmonic, big.NewRat(int64(n), 1)).String(), size.Messages.Mean.String())
		require.EqualValues(t, 2*n-1, size.Messages.Best)
		require.EqualValues(t, n*(n+1)/2, size.Messages.Worst)
		for position, uid := range size.Messages.Witness.UIDs[1:] {
			require.EqualValues(t, n-position, uid, "the worst ring descends")
		}
	}
	require.False(t, report.Broken())
}

func TestSeveralAlgorithmsAsCSV(t *testing.T) {
	report := measure(t, spec.Sizes(4, 4), hs.Spec, floodmax.Spec)
	report.Algorithms[0].Algorithm = "=1+1"
	var text strings.Builder
	require.NoError(t, report.WriteCSV(&text))
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 5)
	require.Equal(t, "'=1+1 4 6 messages 28 29.333333 32 176 0 96 true", strings.Join(rows[1][:11], " "))
	require.Equal(t, "floodmax 4 38 messages 12 16.736842 20 636 12 20 true", strings.Join(rows[3][:11], " "))
	require.Equal(t, "floodmax 4 38 rounds 1 2.289474 3 87 1 3 true", strings.Join(rows[4][:11], " "))
	require.Regexp(t, `^edges( \d-\d){5}$`, rows[3][11])
}

func TestABrokenBoundIsMarkedAndStillMeasured(t *testing.T) {
	boastful := spec.Sync("boastful", lcr.Algorithm{}, topology.Rings,
		properties.MessageBound(func(f properties.Facts) properties.Range { return properties.AtMost(2 * f.Nodes()) }))
	report := measure(t, spec.Sizes(3, 4), boastful)
	sizes := report.Algorithms[0].Sizes
	require.False(t, sizes[0].Messages.Claimed.Broken)
	require.True(t, sizes[1].Messages.Claimed.Broken)
	require.EqualValues(t, 10, sizes[1].Messages.Worst)
	require.Nil(t, sizes[1].Rounds.Claimed)
	require.True(t, report.Broken())
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	require.Contains(t, text.String(), "BROKEN <= 8")
}

type panicker struct{ lcr.Algorithm }

func (panicker) Step(lcr.State, model.Round[model.UID]) lcr.State { panic("stage fright") }

func TestRefusals(t *testing.T) {
	try := func(algorithm spec.Spec, scope spec.Scope) error {
		_, err := complexity.Measure(t.Context(), []spec.Spec{algorithm}, complexity.Options{Scope: scope})
		return err
	}
	small, lossy := spec.Sizes(2, 3), spec.Sizes(2, 3)
	lossy.Setting.Faults.Loss = 1
	require.ErrorIs(t, try(lcr.Spec, spec.Sizes(1, 40)), topology.ErrTooLarge)
	require.ErrorContains(t, try(lcrasync.Spec, small), "only a synchronous algorithm")
	require.ErrorContains(t, try(itairodeh.Spec, small), "flips coins")
	require.ErrorContains(t, try(lcr.Spec, lossy), "without faults")
	require.ErrorContains(t, try(lcr.Spec.Variant("never-clears"), small), "at n = 2 some run does not end")
	require.ErrorAs(t, try(spec.Sync("panicker", panicker{}, topology.Rings), small), new(*explorer.ModelError))
}

func TestStoppingKeepsTheFinishedSizes(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	report, err := complexity.Measure(ctx, []spec.Spec{lcr.Spec, hs.Spec}, complexity.Options{
		Scope: spec.Sizes(1, 9),
		Progress: func(p explorer.Progress) {
			if p.Size == 8 { // Its first slice is not all of it.
				cancel(errors.New("enough"))
			}
		},
	})
	require.NoError(t, err)
	require.Equal(t, "enough", report.Stopped)
	require.Len(t, report.Algorithms[0].Sizes, 7)
	require.Empty(t, report.Algorithms[1].Sizes)
}
