package live

import (
	"context"
	"fmt"
	"sync"
)

// Transport connects nodes, which it knows by position. It must deliver the frames from one node to another once each,
// in order, and one at a time.
type Transport interface {
	// Join is called once for each local node, for all at the same time. It returns when the node can send to each of
	// its peers, which may include itself, or with an error once the context is done.
	//
	// The transport calls receive with each frame for the node, or with an error if a peer vanishes without closing
	// its endpoint. It may do so from any goroutine, even before Join returns. Receive does not block or keep the frame.
	Join(ctx context.Context, position int, peers []int, receive func(frame []byte, err error)) (Endpoint, error)
}

// Endpoint is one node's way to send. It must be safe for concurrent use.
type Endpoint interface {
	// Send sends a frame, which is never empty, to one of the node's peers.
	Send(peer int, frame []byte) error
	// Close lets the frames already sent arrive, and makes a Send that is blocked return.
	Close() error
}

// InProcess returns a transport for one run within one process.
func InProcess() Transport { return &inProcess{seats: map[int]*seat{}} }

type inProcess struct {
	lock  sync.Mutex
	seats map[int]*seat
}

// seat is where a node receives, once it is taken.
type seat struct {
	taken   chan struct{}
	lock    sync.Mutex
	receive func([]byte, error)
}

func (t *inProcess) seat(position int) *seat {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.seats[position] == nil {
		t.seats[position] = &seat{taken: make(chan struct{})}
	}
	return t.seats[position]
}

func (s *seat) take(receive func([]byte, error)) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.receive != nil {
		return false
	}
	s.receive = receive
	close(s.taken)
	return true
}

func (t *inProcess) Join(ctx context.Context, position int, peers []int, receive func([]byte, error)) (Endpoint, error) {
	if !t.seat(position).take(receive) {
		return nil, fmt.Errorf("position %d has joined already: an in-process transport serves one run", position)
	}
	seats := peerSeats{}
	for _, peer := range peers {
		seats[peer] = t.seat(peer)
		select {
		case <-seats[peer].taken:
		case <-ctx.Done():
			return nil, fmt.Errorf("position %d has not joined: %w", peer, context.Cause(ctx))
		}
	}
	return seats, nil
}

type peerSeats map[int]*seat

func (p peerSeats) Send(peer int, frame []byte) error {
	to := p[peer]
	to.lock.Lock()
	defer to.lock.Unlock()
	to.receive(frame, nil)
	return nil
}

func (peerSeats) Close() error { return nil }
