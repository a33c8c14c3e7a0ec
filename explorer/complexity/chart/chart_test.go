package chart_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/hs"
	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/explorer/complexity"
	"github.com/recount-checker/recount/explorer/complexity/chart"
	"github.com/recount-checker/recount/properties/spec"
)

func Example() {
	report, err := complexity.Measure(context.Background(), []spec.Spec{lcr.Spec, hs.Spec},
		complexity.Options{Scope: spec.Sizes(1, 5)})
	if err != nil {
		log.Fatal(err)
	}
	var picture strings.Builder
	if err := chart.WriteSVG(&picture, report); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(picture.String(), "<svg"))
	// Output: true
}

func TestANameStaysText(t *testing.T) {
	const name = `<script>&"$x$`
	for _, scope := range []spec.Scope{spec.Sizes(1, 1), spec.Sizes(2, 4)} {
		report, err := complexity.Measure(t.Context(), []spec.Spec{lcr.Spec}, complexity.Options{Scope: scope})
		require.NoError(t, err)
		report.Algorithms[0].Algorithm = name
		var picture bytes.Buffer
		require.NoError(t, chart.WriteSVG(&picture, report))
		require.NotContains(t, picture.String(), "NaN")
		var svg struct {
			Texts []string `xml:"g>text"`
		}
		require.NoError(t, xml.Unmarshal(picture.Bytes(), &svg))
		require.Subset(t, svg.Texts, []string{name, "Messages", "Rounds", fmt.Sprint(scope.MaxSize)})
	}
}

func TestAnEmptyReportIsRefused(t *testing.T) {
	require.ErrorContains(t, chart.WriteSVG(new(bytes.Buffer), new(complexity.Report)), "nothing to draw")
}
