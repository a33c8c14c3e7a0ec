// Package lcr is the election of Le Lann, Chang and Roberts on a synchronous one-way ring.
//
// Every node sends its UID clockwise. A node passes on a UID larger than its own and drops a smaller one, so only the
// largest comes home, and its owner becomes leader. Nodes know only their UID, and the others never learn the result.
package lcr
