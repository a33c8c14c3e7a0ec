package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer"
)

// planted are bugs to put into a copy of etcd's library, each by replacing one piece of text.
var planted = []struct{ name, faults, file, right, wrong string }{
	{"vote-not-persisted", "restart=1", "raft.go", "Vote:   r.Vote,", "Vote: None,"},
	{"log-need-not-be-up-to-date", "restart=0", "raft.go", "canVote && r.raftLog.isUpToDate(candLastID)", "canVote"},
	{"commit-skips-term-check", "restart=0", "log.go", "at.index > l.committed && l.matchTerm(at)", "at.index > l.committed"},
}

// BenchmarkPlantedBugs hunts for each bug with ten seeds. Run it with -benchtime 1x.
func BenchmarkPlantedBugs(b *testing.B) {
	const seeds = 10
	for _, bug := range planted {
		b.Run(bug.name, func(b *testing.B) {
			binary := buildWith(b, bug.file, bug.right, bug.wrong)
			var times []float64
			found := 0
			for seed := 1; seed <= seeds; seed++ {
				began := time.Now()
				result := resultOf(b, binary, "hunt", "etcd-raft", "--param", "terms=4", "--faults", bug.faults, "--timeout", "30s",
					"--seed", strconv.Itoa(seed))
				if times = append(times, time.Since(began).Seconds()); result.Counterexample != nil {
					found++
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(found), "found/10")
			b.ReportMetric(times[seeds/2], "median-s")
			b.ReportMetric(times[seeds-1], "worst-s")
		})
	}
}

// BenchmarkCheck checks the library to term 4, as it is and with the last planted bug, which needs that many. Run it with -benchtime 1x.
func BenchmarkCheck(b *testing.B) {
	check := func(b *testing.B, binary string, want explorer.Verdict) {
		var result explorer.Result
		for b.Loop() {
			result = resultOf(b, binary, "check", "etcd-raft", "--param", "terms=4")
			require.Equal(b, want, result.Verdict)
		}
		b.ReportMetric(float64(result.Sizes[0].States), "states")
		if result.Counterexample != nil {
			b.ReportMetric(float64(result.Counterexample.Steps), "steps")
		}
	}
	bug := planted[len(planted)-1]
	b.Run("unmodified", func(b *testing.B) { check(b, os.Args[0], explorer.Holds) })
	b.Run(bug.name, func(b *testing.B) { check(b, buildWith(b, bug.file, bug.right, bug.wrong), explorer.Violated) })
}

// buildWith builds this command against a copy of the library with one edit.
func buildWith(b *testing.B, file, right, wrong string) (binary string) {
	b.Helper()
	const module = "go.etcd.io/raft/v3"
	goTool := func(args ...string) string {
		output, err := exec.CommandContext(b.Context(), "go", args...).Output()
		require.NoError(b, err, "go %v", args)
		return strings.TrimSpace(string(output))
	}
	folder := b.TempDir()
	edit := func(from, to string, change func([]byte) []byte) {
		text, err := os.ReadFile(from)
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(to, change(text), 0o666))
	}
	copied, modfile, binary := filepath.Join(folder, "raft"), filepath.Join(folder, "go.mod"), filepath.Join(folder, "planted.exe")
	require.NoError(b, os.CopyFS(copied, os.DirFS(goTool("list", "-m", "-f", "{{.Dir}}", module))))
	edit(filepath.Join(copied, file), filepath.Join(copied, file), func(text []byte) []byte {
		require.Equal(b, 1, bytes.Count(text, []byte(right)), "the library has changed")
		return bytes.Replace(text, []byte(right), []byte(wrong), 1)
	})
	edit("go.mod", modfile, bytes.Clone)
	edit("go.sum", filepath.Join(folder, "go.sum"), bytes.Clone)
	goTool("mod", "edit", "-replace", module+"="+copied, modfile)
	goTool("build", "-modfile", modfile, "-o", binary, ".")
	return binary
}
