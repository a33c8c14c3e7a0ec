// Package franklin is Franklin's election with O(n log n) messages on a synchronous two-way ring.
//
// In each phase an active node sends its UID to the nearest active node on each side. It stays active if its own is larger
// than both that it receives, and otherwise becomes a follower, which only relays. At most half stay active, and the node
// that receives its own UID becomes leader. Phases overlap in time, so arrivals wait in a queue for each side.
//
// Nodes know only their UID: neither n nor which way is clockwise. By default it is checked on every ring of 1 to 8
// nodes.
//
// Source: Franklin, "On an Improved Algorithm for Decentralized Extrema Finding in Circular Configurations of
// Processors", 1982.
package franklin
