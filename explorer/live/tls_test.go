package live_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/explorer/live"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// selfSigned returns a config for loopback that trusts its own certificate alone.
func selfSigned(t *testing.T) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(encoded)
	require.NoError(t, err)
	config := &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{encoded}, PrivateKey: private}}, RootCAs: x509.NewCertPool(),
	}
	config.RootCAs.AddCert(leaf)
	return config
}

func TestARingElectsOverMutualTLS(t *testing.T) {
	cluster := *live.Sync(lcr.Algorithm{}, instance(t, topology.Ring, 3, 1, 2))
	cluster.Transport = live.TLS(selfSigned(t), "127.0.0.1:0", "127.0.0.1:0", "127.0.0.1:0")
	outcomes, errs := apart(soon(t), cluster, cluster, cluster)
	require.Equal(t, make([]error, 3), errs)
	assert.True(t, outcomes[0].Ended)
	assert.Equal(t, model.Leader, outcomes[0].States[0].Status)
}

func TestTLSHearsOnlyCertifiedPeers(t *testing.T) {
	own, other, address := selfSigned(t), selfSigned(t), freeAddresses(t, 1)[0]
	lax := own.Clone()
	lax.GetConfigForClient = func(*tls.ClientHelloInfo) (*tls.Config, error) { return own, nil }
	heard := make(chan string, 8)
	listening, err := live.TLS(lax, address).Join(soon(t), 0, nil, func(frame []byte, _ error) { heard <- string(frame) })
	require.NoError(t, err)
	send := func(transport live.Transport, text string) error {
		endpoint, err := transport.Join(soon(t), 1, []int{0}, func([]byte, error) {})
		if err == nil {
			err = endpoint.Send(0, []byte(text))
			_ = endpoint.Close()
		}
		return err
	}

	_ = send(live.TCP(address, "127.0.0.1:0"), "plain") // Whether it notices the hang-up is a race.
	require.ErrorContains(t, send(live.TLS(other, address, "127.0.0.1:0"), "distrustful"), "unknown authority")
	other.RootCAs = own.RootCAs
	require.ErrorContains(t, send(live.TLS(other, address, "127.0.0.1:0"), "uncertified"), "mutual TLS with position 0")
	require.NoError(t, send(live.TLS(own, address, "127.0.0.1:0"), "certified"))
	assert.Equal(t, "certified", <-heard)
	require.NoError(t, listening.Close())
	assert.Empty(t, heard)
}

func TestAConfigThatVerifiesNobodyIsRefused(t *testing.T) {
	trusting, rootless := selfSigned(t), selfSigned(t)
	trusting.InsecureSkipVerify, rootless.RootCAs = true, nil
	for want, config := range map[string]*tls.Config{"certificate": nil, "InsecureSkipVerify": trusting, "RootCAs": rootless} {
		_, err := live.TLS(config, "127.0.0.1:0").Join(soon(t), 0, nil, nil)
		assert.ErrorContains(t, err, want)
	}
}
