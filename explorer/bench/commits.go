//go:build linux

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// counts matches what a change of speed must leave alone, in a check's JSON and in a run's last line.
var counts = regexp.MustCompile(`"(verdict|instances|states|transitions)": *[\w"]+|[\d,]+ steps?, [\d,]+ messages?`)

// compareCommits times the same commands at two commits, and fails if any count differs.
func (b *bench) compareCommits(commits []string) (err error) {
	var programs [2]string
	for i, commit := range commits {
		if programs[i], err = build(commit, filepath.Join(b.work, fmt.Sprint(i))); err != nil {
			return err
		}
	}
	header("Two commits", "Command", commits[0], commits[1], "Time, new over old", "Memory", "Counts")
	row := func(name string, runs int, arguments string) {
		if b.wants(name) {
			err = errors.Join(err, b.interleave(programs, runs, arguments))
		}
	}
	for _, w := range workloads {
		row(w.name, b.repeat, "check "+b.arguments(w)+" --reduce none --workers 1")
		row(w.name, b.repeat, "check "+b.arguments(w)+" --reduce none --workers 2")
	}
	row("liveness", b.repeat, "check "+b.arguments(eventuallyLeader)+" --reduce none --workers 1")
	for _, w := range []workload{partialOrder, symmetry} {
		row("reductions", quickRuns, "check "+b.arguments(w)+" --workers 1")
	}
	for _, arguments := range commands[:quick] {
		row("targets", quickRuns, arguments)
	}
	for _, arguments := range commands[quick:b.size(len(commands), quick)] {
		row("targets", b.repeat, arguments)
	}
	return err
}

// build compiles a commit of the current repository in a new folder, and returns the program.
func build(commit, dir string) (string, error) {
	const script = `git -C "$(git rev-parse --show-toplevel)" archive -o "$2.tar" "$1" && mkdir "$2" && cd "$2" && tar -xf "$2.tar" &&
		go build -buildvcs=false ./cmd/recount`
	if output, err := exec.Command("sh", "-c", script, "sh", commit, dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build %s: %w\n%s", commit, err, output)
	}
	return filepath.Join(dir, "recount"), nil
}

// interleave prints one command's row. The programs take turns, and turns at going first, so that a drift in the
// machine's speed meets both alike.
func (b *bench) interleave(programs [2]string, runs int, arguments string) error {
	words := strings.Fields(arguments)
	if words[0] == "check" {
		words = append(words, "--json")
	}
	var best [2]measurement
	for run := range runs {
		for _, i := range []int{run % 2, 1 - run%2} {
			m, err := b.measure(1, append([]string{programs[i]}, words...)...)
			if err != nil {
				return err
			}
			if run == 0 || m.seconds < best[i].seconds {
				best[i] = m
			}
		}
	}
	before, after := counts.FindAllString(string(best[0].output), -1), counts.FindAllString(string(best[1].output), -1)
	same := before != nil && slices.Equal(before, after)
	fmt.Printf("| `%s` | %s | %s | %.2f× | %.2f× | %s |\n", arguments, best[0], best[1], best[1].seconds/best[0].seconds,
		float64(best[1].peakBytes)/float64(best[0].peakBytes), map[bool]string{true: "same", false: "DIFFER"}[same])
	if !same {
		return fmt.Errorf("%s: the counts differ", arguments)
	}
	return nil
}
