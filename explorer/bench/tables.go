//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// workload is one problem that recount and the peers all solve.
type workload struct {
	name        string
	full, small int
	flags       string
}

var workloads = []workload{
	{"two-phase-commit", 9, 5, ""},
	{"lcr-async", 14, 6, "--uids descending"},
	{"floodmax-async", 4, 3, "--topology complete --uids ascending"},
	{"raft-election", 3, 3, "--param terms=4"},
	{"lcr", 11, 6, ""},
}

var (
	eventuallyLeader = workload{"lcr-async", 13, 6, "--uids descending --property eventually-leader"}
	partialOrder     = workloads[2]
	symmetry         = workload{"two-phase-commit", 14, 5, ""}
)

// commands are timed whole. The first [quick] of them measure start-up.
var commands = []string{
	"check lcr --n 4", "check two-phase-commit --n 3",
	"check lcr --n 12", "check hs --n 11", "check floodmax --topology connected --n 1..7",
	"check lcr-async --n 50 --uids descending", "check two-phase-commit --n 30",
	"check raft-election --n 3 --faults loss=1,crash=1", "check --all",
	"run hs --n 100000 --uids random", "run voronoi --topology grid --n 10000",
}

// So short a time as a quick command's is mostly noise, so it is the best of many.
const quick, quickRuns = 2, 20

func (b *bench) arguments(w workload) string {
	return strings.TrimSpace(fmt.Sprintf("%s --n %d %s", w.name, b.size(w.full, w.small), w.flags))
}

func (b *bench) size(full, small int) int {
	if b.small {
		return small
	}
	return full
}

func header(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func count(number uint64) string { return humanize.Comma(int64(number)) }

// compare is the main table: exact storage and no reduction.
func (b *bench) compare() error {
	wanted := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return !b.wants(w.name) })
	if len(wanted) == 0 {
		return nil
	}
	header("No reduction", "Workload", "States", "recount, 1 worker", "2 workers", "Spin", "Rumur, 1 thread", "2 threads",
		"Ahead on 1 core", "On 2", "2 workers over 1", "Bytes a state")
	for _, w := range wanted {
		if err := b.compareOne(w); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareOne(w workload) error {
	name, n, arguments := w.name, b.size(w.full, w.small), b.arguments(w)+" --reduce none"
	one, err := b.check(b.recount, 1, arguments)
	if err != nil {
		return err
	}
	two, twoErr := b.check(b.recount, 2, arguments)
	job := peerJob{model: name, n: n, states: one.states, threads: 1}
	spin, spinErr := b.spin(job)
	sweep := one.states == 0
	if sweep {
		job.states = ringPrefixes(n)
	}
	rumur, rumurErr := b.rumur(job)
	job.threads = 2
	rumurTwo, rumurTwoErr := b.rumur(job)
	if err = errors.Join(twoErr, spinErr, rumurErr, rumurTwoErr); err != nil {
		return err
	}
	// Some Promela models have one more state, before their set-up.
	if two.states != one.states || rumur.states != job.states || rumurTwo.states != job.states ||
		!sweep && spin.states != one.states && spin.states != one.states+1 {
		return fmt.Errorf("%s: the state counts differ: recount %d and %d, Spin %d, Rumur %d and %d",
			name, one.states, two.states, spin.states, rumur.states, rumurTwo.states)
	}
	states, perState := "none kept", ""
	if !sweep {
		states, perState = count(one.states), fmt.Sprintf("%.1f", max(one.bytesPerState(), two.bytesPerState()))
	}
	fmt.Printf("| %s %d | %s | %s | %s | %s | %s | %s | %.1f× | %.1f× | %.2f× | %s |\n", name, n, states,
		one, two, spin, rumur, rumurTwo, min(spin.seconds, rumur.seconds)/one.seconds,
		min(spin.seconds, rumur.seconds, rumurTwo.seconds)/two.seconds, one.seconds/two.seconds, perState)
	return nil
}

// ringPrefixes is what Rumur stores to enumerate the rings of n: each start of a ring with two UIDs or more still to
// place, and one last state.
func ringPrefixes(n int) uint64 {
	total, prefixes := uint64(1), uint64(1)
	for placed := range n - 2 {
		total, prefixes = total+prefixes, prefixes*uint64(n-1-placed)
	}
	return total
}

// liveness sets the search for fair cycles beside Spin's nested depth-first search.
func (b *bench) liveness() error {
	header("Liveness, on one core and with no reduction", "Workload", "States", "recount", "Spin", "Ahead", "Memory over Spin's")
	w := eventuallyLeader
	ours, err := b.check(b.recount, 1, b.arguments(w)+" --reduce none")
	if err != nil {
		return err
	}
	n := b.size(w.full, w.small)
	spin, err := b.spin(peerJob{model: w.name, n: n, states: ours.states, ltl: "<> (leaders != 0)"})
	if err != nil {
		return err
	}
	if spin.states != ours.states+1 { // The model has one more state, before its set-up.
		return fmt.Errorf("liveness: the state counts differ: recount %d, Spin %d", ours.states, spin.states)
	}
	fmt.Printf("| %s %d | %s | %s | %s | %.1f× | %.2f× |\n", w.name, n, count(ours.states), ours, spin,
		spin.seconds/ours.seconds, float64(ours.peakBytes)/float64(spin.peakBytes))
	return nil
}

func (b *bench) reductions() error {
	header("With reductions, on one core", besideColumns...)
	for _, c := range []struct {
		workload
		peer, model string
		run         func(peerJob) (measurement, error)
		room        uint64
	}{
		{partialOrder, "Spin, partial order", "-chan", b.spin, 1 << 20},
		{symmetry, "Rumur, symmetry", "-scalarset", b.rumur, 1 << 14},
	} {
		n := b.size(c.full, c.small)
		ours, ourErr := b.check(b.recount, 1, b.arguments(c.workload))
		theirs, theirErr := c.run(peerJob{model: c.name + c.model, n: n, states: c.room, threads: 1, reduce: true})
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		beside(fmt.Sprint(c.name, " ", n), ours, c.peer, theirs)
	}
	return nil
}

var besideColumns = []string{"Workload", "recount", "States", "Peer", "Peer's search", "States", "Ahead"}

// beside prints a row of [besideColumns].
func beside(name string, ours measurement, peer string, theirs measurement) {
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %.1f× |\n", name, ours, count(ours.states),
		peer, theirs, count(theirs.states), theirs.seconds/ours.seconds)
}

// targets times commands that have no peer.
func (b *bench) targets() error {
	header("Whole commands, on every core", "Command", "Time", "Peak memory")
	for i, arguments := range commands[:b.size(len(commands), quick)] {
		runs := b.repeat
		if i < quick {
			runs = quickRuns
		}
		m, err := b.measure(runs, append([]string{b.recount}, strings.Fields(arguments)...)...)
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %.3f s | %d MiB |\n", arguments, m.seconds, m.peakBytes>>20)
	}
	return nil
}

// scaling comes last, because a child's peak memory reads no lower than this process's, which the probe raises.
func (b *bench) scaling() error {
	header("Scaling, with one worker", "Workload", "States", "Time a transition", "Over the row above")
	before := 0.0
	for _, n := range []int{b.size(12, 6), b.size(14, 8), b.size(16, 10)} {
		m, err := b.check(b.recount, 1, fmt.Sprintf("lcr-async --n %d --uids descending --reduce none", n))
		if err != nil {
			return err
		}
		each, growth := m.seconds*1e9/float64(m.transitions), ""
		if before > 0 {
			growth = fmt.Sprintf("%.2f×", each/before)
		}
		fmt.Printf("| lcr-async %d | %s | %.1f ns | %s |\n", n, count(m.states), each, growth)
		before = each
	}
	fmt.Println()
	for _, bytes := range []int{8 << 20, 128 << 20, b.size(1<<30, 256<<20)} {
		each, err := randomAccess(bytes)
		if err != nil {
			return err
		}
		fmt.Printf("One batched random access in %d MiB: %.1f ns.\n", bytes>>20, each)
	}
	return nil
}
