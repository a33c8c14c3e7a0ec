// Package twophasecommit is the two-phase commit protocol, as Gray and Lamport model it.
//
// Each of n resource managers either prepares or aborts. A coordinator notes who has prepared, commits once all have,
// and may abort at any time before that. The managers then follow its decision. A message, once sent, stays for ever
// and may be received at any time, again and again or never, which covers loss, duplication and reordering.
//
// It is a machine whose components are the managers, by default 1 to 6 of them. They are interchangeable, so symmetry
// reduction applies. Without it there are 6^n + 4^n + 2^n states.
//
// Source: Gray and Lamport, "Consensus on Transaction Commit", 2006.
package twophasecommit
