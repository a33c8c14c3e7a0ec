// Package kernel is the plain reference semantics: what one step of an algorithm means, with no tables and no search.
// Every counterexample is replayed here before it is reported, and the engines are tested against it.
//
// It is for those who build tools on recount; writing and checking an algorithm needs none of it. A [Program] is an
// algorithm with its types erased, and a [System] is a program on one instance in one setting.
package kernel
