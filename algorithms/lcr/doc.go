// Package lcr is the election of Le Lann, Chang and Roberts on a synchronous one-way ring.
//
// Every node sends its UID clockwise. A node passes on a UID larger than its own and drops a smaller one, so only the
// largest comes home, and its owner becomes leader. Nodes know only their UID, and the others never learn the result.
// By default it is checked on every ring of 1 to 9 nodes.
//
// Source: Chang and Roberts, "An Improved Algorithm for Decentralized Extrema-Finding in Circular Configurations of
// Processes", 1979; Lynch, "Distributed Algorithms", 1996, section 3.3.
package lcr
