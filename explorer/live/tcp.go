package live

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const (
	// preamble opens a connection. Whatever else connects to the port, such as a health probe, is hung up on.
	preamble = "recount live\n"
	maxFrame = 16 << 20
	// redialAfter is the wait for a peer that is not listening yet.
	redialAfter = 10 * time.Millisecond
)

// TCP returns a transport for one run, on which the node at each position listens at that address, as host:port.
// Processes may start in any order. Port 0 picks a free port, which only nodes that share this value can find.
//
// It neither authenticates nor encrypts, so every address must be on loopback: between machines, use [TLS]. It refuses
// a message beyond 16 MiB.
func TCP(addresses ...string) Transport { return &tcp{addresses: slices.Clone(addresses)} }

type tcp struct {
	lock      sync.Mutex
	addresses []string
	// secure is nil for plain TCP.
	secure *mutualTLS
	err    error
}

func (t *tcp) address(position int) string {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.addresses[position]
}

func hasPort(address string) bool {
	_, port, _ := net.SplitHostPort(address)
	return port != "0" && port != ""
}

// vet returns the address to listen at or dial. For plain TCP that is the loopback IP that it found, so that a name
// cannot resolve to something else later.
func (t *tcp) vet(ctx context.Context, position int) (string, error) {
	if position >= len(t.addresses) {
		return "", fmt.Errorf("the TCP transport has %d addresses, and none for position %d", len(t.addresses), position)
	}
	address := t.address(position)
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("position %d: %w", position, err)
	}
	if t.secure != nil {
		return address, nil
	}
	var ips []netip.Addr
	if host != "" {
		if ips, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host); err != nil {
			return "", fmt.Errorf("position %d: %w", position, err)
		}
	}
	if len(ips) == 0 || slices.ContainsFunc(ips, func(ip netip.Addr) bool { return !ip.IsLoopback() }) {
		return "", fmt.Errorf("position %d: %s is not a loopback address, and plain TCP would take messages from anybody: "+
			"use live.TLS, with certificates for mutual TLS", position, address)
	}
	first := slices.MinFunc(ips, func(a, b netip.Addr) int { return a.Unmap().Compare(b.Unmap()) }) // IPv4, if it has one.
	return net.JoinHostPort(first.Unmap().String(), port), nil
}

func (t *tcp) Join(ctx context.Context, position int, peers []int, receive func([]byte, error)) (Endpoint, error) {
	if t.err != nil {
		return nil, t.err
	}
	own, err := t.vet(ctx, position)
	for i := 0; err == nil && i < len(peers); i++ {
		_, err = t.vet(ctx, peers[i])
	}
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", own)
	if err != nil {
		return nil, err
	}
	if !hasPort(t.address(position)) {
		host, _, _ := net.SplitHostPort(own) // A certificate names the host as it was given.
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		t.lock.Lock()
		t.addresses[position] = net.JoinHostPort(host, port)
		t.lock.Unlock()
	}
	if t.secure != nil {
		listener = tls.NewListener(listener, t.secure.server)
	}
	e := &tcpEndpoint{listener: listener, receive: receive, peers: map[int]net.Conn{}}
	e.open, e.hangUp = context.WithCancel(context.Background())
	e.readers.Go(e.accept)
	for _, peer := range peers {
		conn, err := t.dial(ctx, peer)
		if err != nil {
			_ = e.Close() // The error that matters is the dial's.
			return nil, err
		}
		e.peers[peer] = conn
	}
	return e, nil
}

func (t *tcp) dial(ctx context.Context, peer int) (net.Conn, error) {
	last := errors.New("its port is 0, and it has not listened in this process")
	for wait := redialAfter; ; wait = min(2*wait, 25*redialAfter) {
		address, err := t.vet(ctx, peer)
		if err != nil && ctx.Err() == nil {
			return nil, err
		}
		if hasPort(address) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err == nil && t.secure != nil {
				if conn, err = t.secure.connect(ctx, conn, address); err != nil {
					return nil, fmt.Errorf("mutual TLS with position %d at %s failed: %w", peer, address, err)
				}
			}
			if err == nil {
				_, _ = io.WriteString(conn, preamble) // A failure shows again at the first frame.
				return conn, nil
			}
			last = err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("position %d at %s cannot be reached (%w): %w", peer, t.address(peer), last, context.Cause(ctx))
		case <-time.After(wait):
		}
	}
}

// tcpEndpoint writes on connections that it made, and reads those that it accepted. Closing one with unread data
// resets it, so using each one way keeps a node that leaves from destroying its own last frames.
type tcpEndpoint struct {
	listener net.Listener
	receive  func([]byte, error)
	peers    map[int]net.Conn
	open     context.Context
	hangUp   func()
	readers  sync.WaitGroup
}

func (e *tcpEndpoint) accept() {
	for {
		conn, err := e.listener.Accept()
		if err != nil {
			if e.open.Err() == nil {
				e.receive(nil, err)
			}
			return
		}
		e.readers.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(e.open, func() { _ = conn.SetDeadline(time.Now()) })()
			if !welcome(e.open, conn) {
				return
			}
			if err := e.read(bufio.NewReader(conn)); err != nil && e.open.Err() == nil {
				e.receive(nil, fmt.Errorf("the connection from %s broke: %w", conn.RemoteAddr(), err))
			}
		})
	}
}

// read passes on frames until the empty one that closes a connection.
func (e *tcpEndpoint) read(in io.Reader) error {
	opening := make([]byte, len(preamble))
	if _, _ = io.ReadFull(in, opening); string(opening) != preamble {
		return nil
	}
	for {
		var length uint32
		if err := binary.Read(in, binary.BigEndian, &length); err != nil || length == 0 {
			return err
		}
		if length > maxFrame {
			return tooLong(int64(length))
		}
		frame := make([]byte, length)
		if _, err := io.ReadFull(in, frame); err != nil {
			return err
		}
		e.receive(frame, nil)
	}
}

func tooLong(length int64) error {
	return fmt.Errorf("a message of %d bytes is beyond the limit of %d MiB", length, maxFrame>>20)
}

// Send makes one call of Write, which a connection does not interleave with another.
func (e *tcpEndpoint) Send(peer int, frame []byte) error {
	if len(frame) > maxFrame {
		return tooLong(int64(len(frame)))
	}
	if _, err := e.peers[peer].Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)); err != nil {
		return fmt.Errorf("%w: %w", ErrPeerLeft, err)
	}
	return nil
}

func (e *tcpEndpoint) Close() error {
	var err error
	for peer, conn := range e.peers {
		err = errors.Join(err, conn.SetWriteDeadline(time.Now().Add(time.Second)), e.Send(peer, nil), conn.Close())
	}
	e.hangUp()
	err = errors.Join(err, e.listener.Close())
	e.readers.Wait()
	return err
}
