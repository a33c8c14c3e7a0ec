package offheap_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
)

func TestBlocksAreZeroedWritableAndCounted(t *testing.T) {
	for words, mapped := range map[int]uint64{1: 0, 10_000: 80_000, offheap.HugePage/8 + 1: offheap.HugePage + 8} {
		block, err := offheap.Alloc(words)
		require.NoError(t, err)
		require.Len(t, block.Words, words)
		assert.Zero(t, slices.Max(block.Words))
		block.Words[0], block.Words[words-1] = 1, 1
		assert.Equal(t, mapped, offheap.InUse())
		block.Free()
		block.Free()
		assert.Zero(t, offheap.InUse())
	}
}
