package model

import "fmt"

// UID is a node's unique identifier. UIDs are positive, so zero can stand for "none".
type UID int

// Port numbers a node's links from 0. On an undirected network one port leads to and from the same neighbour; on a
// directed one, incoming and outgoing links are numbered apart.
type Port int

// Opposite returns the other port of a node that has two, as on a bidirectional ring.
func (p Port) Opposite() Port { return 1 - p }

// NodeID is a node's address. Unlike a [UID] it carries no meaning beyond equality, which is what lets symmetry
// reduction rename it. The node at position i has ID i+1, so zero can stand for "none".
type NodeID int

// Status is a node's standing in an election.
type Status uint8

// The standings. A node starts Unknown.
const (
	Unknown Status = iota
	Leader
	Follower
)

// String returns the status in lower case.
func (s Status) String() string {
	switch s {
	case Unknown:
		return "unknown"
	case Leader:
		return "leader"
	case Follower:
		return "follower"
	}
	return fmt.Sprintf("status(%d)", uint8(s))
}
