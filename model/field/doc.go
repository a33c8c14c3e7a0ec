// Package field is aggregate computing: programs in which a node's whole state is its last export.
//
// To fire, a node reads its own export, its neighbours' exports and its sensors, and writes a new export. A [Program]
// says how, usually by composing blocks: [Gradient], [Broadcast], [Collect], [Count], [ElectLeaders] and [Spawn]. A
// block is a pure function of a [Context], and what it returns goes into the export for the next firing to read.
// spec.Field binds a program to its claims, and checks it in lock-step or under every fair order of firings.
package field
