// Package bully is Garcia-Molina's bully election, on a complete asynchronous network whose nodes may crash.
//
// A node that misses its leader challenges every node with a larger UID. If one is alive, it answers and takes over the
// election. If the timeout passes with no answer, the challenger becomes leader and says so. A follower challenges again
// whenever it times out, which is how it notices a crash, so runs need not end.
//
// Nodes know all UIDs. No message may be lost, and a timeout must be longer than any delay: it fires only when no message
// is in flight. Its theorems hold under any crashes, but under restarts only if handlers are atomic (--crashes atomic): a
// node that restarts before its answer is sent leaves its challenger to lead.
//
// By default it is checked on 1 to 4 nodes with one crash. Liveness needs strong fairness, and defaults to it, since
// each node's messages hold up the others' timeouts.
//
// Source: Garcia-Molina, "Elections in a Distributed Computing System", 1982.
package bully
