// Package itairodeh is the randomised election of Itai and Rodeh on an anonymous, synchronous one-way ring of known size.
//
// Every candidate draws a number from 1..K and sends it round the ring with a count of hops. When it is back, the
// candidate has seen all the others' draws. It withdraws if one was larger, draws again if one was equal, and otherwise
// becomes leader. Draws can tie for ever, so termination is false, but a leader is elected with probability 1.
//
// A check explores every outcome of every draw. K is a parameter, by default 2. By default it is checked on the rings of
// 1 to 6 nodes.
//
// Source: Itai and Rodeh, "Symmetry Breaking in Distributed Networks", 1990.
package itairodeh
