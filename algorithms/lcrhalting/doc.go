// Package lcrhalting is LCR on a synchronous one-way ring, with a lap that tells everyone the result.
//
// The election is that of lcr. The new leader then sends a report round the ring, and each node that passes it on becomes
// a follower and halts. That adds exactly n messages and n rounds. Nodes know only their UID. By default it is checked on
// every ring of 1 to 9 nodes.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 3.3.
package lcrhalting
