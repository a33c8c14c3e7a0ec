package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test stops at vet, so that even a broken guard opens no socket.
func TestPlainTCPKeepsToLoopback(t *testing.T) {
	for _, address := range []string{":7000", "0.0.0.0:7000", "[::]:7000", "192.0.2.1:7000", "[::ffff:192.0.2.1]:7000"} {
		_, err := (&tcp{addresses: []string{address}}).vet(t.Context(), 0)
		require.ErrorContains(t, err, "use live.TLS", address)
		_, err = (&tcp{addresses: []string{address}, secure: new(mutualTLS)}).vet(t.Context(), 0)
		require.NoError(t, err)
	}
	for address, want := range map[string]string{"localhost:7": "127.0.0.1:7", "127.0.0.9:7": "127.0.0.9:7", "[::1]:7": "[::1]:7"} {
		got, err := (&tcp{addresses: []string{address}}).vet(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
