// Package floodmax is election by flooding on a synchronous, strongly connected network of known diameter D.
//
// For D rounds every node sends the largest UID that it has heard of on every port. By then the largest of all has
// reached everyone: its owner becomes leader and the others followers. By default it is checked on every connected graph
// of 1 to 6 nodes.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.1.
package floodmax
