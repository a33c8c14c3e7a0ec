//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/recount-checker/recount/explorer"
)

// measurement is one run of a program.
type measurement struct {
	seconds             float64
	peakBytes           int64
	states, transitions uint64
	output              []byte
	// verdict is set for recount alone.
	verdict explorer.Verdict
}

func (m measurement) String() string {
	if m.verdict == explorer.Inconclusive {
		return fmt.Sprintf("unfinished after %.2f s", m.seconds)
	}
	return fmt.Sprintf("%.2f s, %d MiB", m.seconds, m.peakBytes>>20)
}

func (m measurement) bytesPerState() float64 { return float64(m.peakBytes) / float64(m.states) }

// tool runs a step of a build.
func tool(dir string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return output, err
}

// once times a whole process. The measurement is good beside an [exec.ExitError] too.
func (b *bench) once(command ...string) (m measurement, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	// The peers' tables get huge pages through malloc, as recount's do through madvise.
	cmd.Dir, cmd.Env, cmd.Stderr = b.work, append(os.Environ(), "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"), os.Stderr
	began := time.Now()
	m.output, err = cmd.Output()
	m.seconds = time.Since(began).Seconds()
	if cmd.ProcessState != nil {
		m.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, m.output)
	}
	return m, err
}

// measure returns the fastest of so many runs, and the first failure. A refutation is a failure, and has a time too.
func (b *bench) measure(runs int, command ...string) (best measurement, err error) {
	for run := range runs {
		m, failure := b.once(command...)
		err = cmp.Or(err, failure)
		if run == 0 || m.seconds < best.seconds {
			best = m
		}
	}
	return best, err
}

// check measures a program that is built on recount's command line. Any verdict but a proof is an error.
func (b *bench) check(program string, workers int, arguments string) (measurement, error) {
	return b.search(append([]string{program, "check", "--json", "--workers", strconv.Itoa(workers)}, strings.Fields(arguments)...)...)
}

// search measures a command that prints a check's result as JSON.
func (b *bench) search(command ...string) (measurement, error) {
	m, err := b.measure(b.repeat, command...)
	var result explorer.Result
	if jsonErr := json.Unmarshal(m.output, &result); jsonErr != nil {
		return m, cmp.Or(err, jsonErr)
	}
	m.verdict = result.Verdict
	for _, size := range result.Sizes {
		m.states, m.transitions = m.states+size.States, m.transitions+size.Transitions
	}
	return m, err
}

// patience is the seconds after which a check that may not finish is given up.
const patience = 120

// checkWithin is check under a time limit, with any verdict allowed.
func (b *bench) checkWithin(seconds float64, program string, workers int, arguments string) (measurement, error) {
	m, err := b.check(program, workers, fmt.Sprintf("%s --timeout %.3fs", arguments, seconds))
	if m.verdict != "" {
		err = nil
	}
	return m, err
}
