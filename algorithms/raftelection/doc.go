// Package raftelection is the leader election of Raft, on a complete asynchronous network.
//
// A node that times out starts a new term, votes for itself and asks the others for their votes. A node gives one vote a
// term, and a candidate with a majority becomes leader and says so. Whoever sees a later term becomes a follower in it.
// Term and vote survive a restart. Timeouts may fire at any time, so safety rests on no assumption about delays, and
// nothing guarantees that an election succeeds.
//
// The model has no log, so every candidate is up to date. A refusal is silence, and a leader sends one heartbeat. Terms
// are bounded by the parameter terms, by default 2. By default it is checked on 1 to 3 nodes without faults; it is meant
// to withstand every kind.
//
// Source: Ongaro and Ousterhout, "In Search of an Understandable Consensus Algorithm", 2014, section 5.2.
package raftelection
