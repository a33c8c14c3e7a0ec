// Package kernel says what one step of an algorithm means. It lowers each model to the rules of package lts, and
// interprets those rules on plain values, with no tables and no search. Every counterexample is replayed here before it
// is reported.
//
// A [Program] is an algorithm with its types erased, and a [System] is a program on one instance in one setting.
//
// The package is for recount's own engines. It is no part of the promised API, and changes freely.
package kernel
