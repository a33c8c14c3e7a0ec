package live

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"time"
)

// handshakeTime is how long a stranger may hold a connection without showing a certificate.
const handshakeTime = 30 * time.Second

// TLS is [TCP] with mutual TLS, and so may listen at any address. The config needs this process's certificate, which
// must serve both as a client's and as a server's, and the authorities of its peers in RootCAs or ClientCAs: one stands
// for the other if that is nil. Both ends verify each other, whatever ClientAuth says. Anybody with a certificate from
// those authorities is trusted as a node.
func TLS(config *tls.Config, addresses ...string) Transport {
	t := &tcp{addresses: slices.Clone(addresses), secure: new(mutualTLS)}
	if t.secure.server, t.err = mutual(config); t.err != nil {
		return t
	}
	t.secure.client = t.secure.server.Clone()
	if choose := config.GetConfigForClient; choose != nil {
		t.secure.server.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := choose(hello)
			if err != nil || chosen == nil {
				return nil, err
			}
			return mutual(chosen)
		}
	}
	return t
}

type mutualTLS struct{ server, client *tls.Config }

// mutual returns a copy of the config under which each end verifies the other.
func mutual(config *tls.Config) (*tls.Config, error) {
	switch {
	case config == nil || len(config.Certificates) == 0 && (config.GetCertificate == nil || config.GetClientCertificate == nil):
		return nil, errors.New("mutual TLS needs a config with this process's certificate in Certificates")
	case config.RootCAs == nil && config.ClientCAs == nil:
		return nil, errors.New("mutual TLS needs the peers' authority in RootCAs or ClientCAs: the system's would admit strangers")
	case config.InsecureSkipVerify:
		return nil, errors.New("mutual TLS must verify its peers: remove InsecureSkipVerify from the config")
	}
	config = config.Clone()
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.RootCAs, config.ClientCAs = cmp.Or(config.RootCAs, config.ClientCAs), cmp.Or(config.ClientCAs, config.RootCAs)
	return config, nil
}

// connect secures a connection that was just dialled, or closes it. In TLS 1.3 a client finishes its handshake before
// the server has judged its certificate, so it also waits for the server's welcome.
func (m *mutualTLS) connect(ctx context.Context, plain net.Conn, address string) (net.Conn, error) {
	config := m.client.Clone()
	host, _, _ := net.SplitHostPort(address)
	config.ServerName = cmp.Or(config.ServerName, host)
	conn := tls.Client(plain, config)
	stop := context.AfterFunc(ctx, func() { plain.Close() })
	_, err := io.ReadFull(conn, make([]byte, 1))
	if !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		plain.Close()
		return nil, err
	}
	return conn, nil
}

// welcome reports whether an accepted connection may be read: it is plain, or its certificate is good.
func welcome(ctx context.Context, conn net.Conn) bool {
	secured, isTLS := conn.(*tls.Conn)
	if !isTLS {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	if secured.HandshakeContext(ctx) != nil {
		return false
	}
	_, err := secured.Write([]byte{1})
	return err == nil
}
