package oracle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/oracle"
)

func TestEveryFamilyGivesBothVerdicts(t *testing.T) {
	const cases = 30
	for _, family := range append(oracle.Searched, oracle.Sync) {
		var held, violated int
		for seed := range uint64(cases) {
			search, err := family.Case(seed, oracle.Safety...).Search()
			require.NoError(t, err)
			search.MaxStates = 200
			outcome, err := oracle.Search(t.Context(), search)
			require.NoError(t, err)
			if outcome.Finding != nil {
				violated++
			} else if outcome.Stopped == "" {
				held++
			}
		}
		assert.Greater(t, held, cases/6, family)
		assert.Greater(t, violated, cases/6, family)
	}
}
