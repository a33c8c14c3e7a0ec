// Package alertbubble is an aggregate process that spreads from an alarm, counts the nodes it covers, and is ended.
//
// An origin that senses an alarm spawns a process, which spreads up to max-hops away. Within it, nodes run a gradient
// from the origin, count themselves up it, and broadcast the total back. An origin that senses clear takes a mark, and
// a wave of marks ends the process. For each origin a node exports "." (absent), "T" (a mark), or "A" and then
// hops/parent/count/total. Beyond emit-hops it is "B": it relays, but gives no result.
//
// While the alarm lasts, at every fixed point exactly the nodes within max-hops take part and each knows their number.
// It settles from a clean start, and after a link or a node is lost or gained at a fixed point. The process is
// extinguished from any state if the origin senses clear for good, and by a single clear once it has settled.
//
// It is not self-stabilizing: a mark left by an earlier clear can chase the process for ever, on three nodes that
// fire one at a time, and on a ring of six in lock-step. And a single clear that comes while the process still spreads
// ends it in lock-step only. One firing at a time, on a ring of four, the process can circle ahead of its own
// termination wave for ever. The entry alert-bubble-repaired has neither fault.
package alertbubble
