package properties

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// While no node is alone in its class there is no single leader, and the next active round costs a whole class.
func TestBitReversalRingsForceManyMessages(t *testing.T) {
	for class, bounds := range map[topology.Class]map[int]int{
		topology.Birings: {4: 4, 8: 10, 16: 24},
		topology.Rings:   {4: 6, 8: 16, 16: 40},
	} {
		for n, bound := range bounds {
			ring, err := topology.Selection{UIDs: topology.BitReversal()}.One(class, model.KnowsUID, n)
			require.NoError(t, err)
			forced := 0
			for w := newWindows(&ring, model.KnowsUID); ; w.widen() {
				smallest, members := n, 0
				for _, class := range w.classes {
					smallest, members = min(smallest, len(class)), members+len(class)
				}
				if members < n {
					break
				}
				forced += smallest
			}
			require.Equal(t, bound, forced, "%s of %d", class, n)
		}
	}
}
