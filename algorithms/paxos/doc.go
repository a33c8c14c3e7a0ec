// Package paxos is single-decree Paxos, with n acceptors and two proposers, on a complete asynchronous network.
//
// A proposer picks a ballot, and asks the acceptors to promise to accept no lower one. With promises from a majority, it
// proposes the value of the highest ballot that any of them has accepted, or else its own. The value is chosen once a
// majority accepts it. Two majorities share an acceptor, so every later ballot proposes that same value.
//
// Every node is an acceptor. The first two also propose, the values 1 and 2, and consult their own acceptor without a
// message. A proposer starts a ballot when it times out, which may be at any time, and at most as often as the parameter
// attempts says, by default once. A refusal is silence. Promises and acceptances survive a restart. By default it is
// checked on 1 to 3 nodes without faults; it is meant to withstand every kind.
//
// Source: Lamport, "Paxos Made Simple", 2001.
package paxos
