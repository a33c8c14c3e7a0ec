// Package lcrasync is the election of Le Lann, Chang and Roberts on an asynchronous one-way ring.
//
// Every node sends its UID clockwise. A node passes on a UID larger than its own and drops a smaller one, so only the
// largest comes home, and its owner becomes leader. Nodes know only their UID. Channels may reorder and duplicate, but
// must not lose a message. By default it is checked on every ring of 1 to 6 nodes.
//
// Source: Chang and Roberts, "An Improved Algorithm for Decentralized Extrema-Finding in Circular Configurations of
// Processes", 1979.
package lcrasync
