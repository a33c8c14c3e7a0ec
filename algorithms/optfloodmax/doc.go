// Package optfloodmax is FloodMax that sends only news, on a synchronous, strongly connected network of known diameter D.
//
// A node floods its UID in round 1, and after that only in a round after the largest UID that it has heard of rose. After
// D rounds the owner of the largest becomes leader and the others followers. A node cannot stop sooner: a quiet round does
// not mean that no news is on its way. By default it is checked on every connected graph of 1 to 6 nodes.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.1.
package optfloodmax
