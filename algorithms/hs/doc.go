// Package hs is the election of Hirschberg and Sinclair on a synchronous two-way ring.
//
// In phase l a candidate sends its UID 2^l hops each way. A node with a larger UID drops it, and otherwise it comes
// back. A candidate that gets both tokens back starts the next phase, and one whose token goes all the way round
// becomes leader. Survivors of phase l are more than 2^l apart, which brings the cost down to O(n log n) messages.
//
// Nodes know only their UID: neither n nor which way is clockwise. By default it is checked on every ring of 1 to 8
// nodes.
//
// Source: Hirschberg and Sinclair, "Decentralized Extrema-Finding in Circular Configurations of Processors", 1980;
// Lynch, "Distributed Algorithms", 1996, section 3.4.
package hs
