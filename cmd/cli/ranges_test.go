package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInputsParse(t *testing.T) {
	inputs, err := parseInputs("7, -1..1")
	require.NoError(t, err)
	assert.Equal(t, []int{-1, 0, 1, 7}, inputs)
	for text, want := range map[string]string{
		"1..0": "neither", "a": "neither", "0,0": "repeat", "-9223372036854775808..9223372036854775807": "at most 256",
	} {
		_, err = parseInputs(text)
		require.ErrorContains(t, err, want)
	}
}
