package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/explorer"
)

func TestTheProgressLabelFitsTheTerminal(t *testing.T) {
	p := explorer.Progress{Size: 16, States: 3_000_000, Memory: 200 << 20}
	for width, want := range map[int]string{
		0:  "lcr-async n=16: 3,000,000 states, 1.5M/s, 200 MiB",
		80: "lcr-async n=16: 3,000,000 states, 1.5M/s, 200 MiB",
		50: "n=16: 3,000,000 states, 1.5M/s, 200 MiB",
		32: "n=16: 3,000,000 states",
		5:  "",
	} {
		assert.Equal(t, want, progressLabel("lcr-async", p, 2*time.Second, width), "width %d", width)
	}
}
