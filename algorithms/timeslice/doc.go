// Package timeslice is an election with only n messages, on a synchronous one-way ring of known size.
//
// Time is cut into phases of n rounds, and phase v belongs to UID v. A node that has heard nothing when its phase comes
// becomes leader and sends a token round the ring, which makes the others followers. Silence carries the information, so
// it beats the Ω(n log n) bound on algorithms that only compare UIDs, at the price of n rounds for each unused UID.
//
// By default it is checked on every ring of 1 to 6 nodes with distinct UIDs from 1..n+2.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 3.5.
package timeslice
