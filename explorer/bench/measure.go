//go:build linux

package main

import (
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

// measurement is one complete search that found no error.
type measurement struct {
	seconds             float64
	peakBytes           int64
	states, transitions uint64
	output              []byte
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s, %d MiB", m.seconds, m.peakBytes>>20)
}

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

// measure times a whole process, and returns the fastest of so many runs.
func (b *bench) measure(runs int, command ...string) (best measurement, err error) {
	for run := range runs {
		cmd := exec.Command(command[0], command[1:]...)
		// The peers' tables get huge pages through malloc, as recount's do through madvise.
		cmd.Dir, cmd.Env, cmd.Stderr = b.work, append(os.Environ(), "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"), os.Stderr
		began := time.Now()
		output, err := cmd.Output()
		seconds := time.Since(began).Seconds()
		if err != nil {
			return best, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
		}
		if run == 0 || seconds < best.seconds {
			best = measurement{seconds: seconds, output: output, peakBytes: cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
		}
	}
	return best, nil
}

// check measures recount, which exits 0 only on a proof.
func (b *bench) check(runs, workers int, arguments string) (measurement, error) {
	command := append([]string{b.recount, "check", "--json", "--workers", strconv.Itoa(workers)}, strings.Fields(arguments)...)
	m, err := b.measure(runs, command...)
	if err != nil {
		return m, err
	}
	var result explorer.Result
	err = json.Unmarshal(m.output, &result)
	for _, size := range result.Sizes {
		m.states, m.transitions = m.states+size.States, m.transitions+size.Transitions
	}
	return m, err
}
