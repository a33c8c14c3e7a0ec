// Package variablespeeds is an election with O(n) messages, on a synchronous one-way ring of unknown size.
//
// Every node launches a token, and the token of UID v moves one hop every 2^v rounds. A node discards a token once it has
// seen a smaller UID, so only the smallest comes home, and its owner becomes leader. Each other token is at least twice
// as slow as the one before, so together they cost less than the winner. Time is exponential in the smallest UID.
//
// Nodes know only their UID. Delays saturate at 2^62 rounds. By default it is checked on every ring of 1 to 6 nodes with
// distinct UIDs from 1..n+2.
//
// Source: Frederickson and Lynch, "Electing a Leader in a Synchronous Ring", 1987; Lynch, "Distributed Algorithms", 1996,
// section 3.5.
package variablespeeds
