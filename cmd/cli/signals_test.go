//go:build unix

package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer"
)

// runUntil runs recount. Given a signal, it sends that as soon as the checkpoint has been saved so many times.
func runUntil(t *testing.T, signal os.Signal, saves int, dir string, args ...string) (code int, result explorer.Result) {
	t.Helper()
	var stdout bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "recount",
		slices.Concat(args, []string{"--json", "--checkpoint", dir, "--checkpoint-every", "1ms"})...)
	cmd.Stdout, cmd.Stderr = &stdout, t.Output()
	path := filepath.Join(dir, "checkpoint")
	last, _ := os.ReadFile(path)
	require.NoError(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	if signal != nil {
		require.Eventually(t, func() bool {
			if now, _ := os.ReadFile(path); !bytes.Equal(now, last) {
				last, saves = now, saves-1
			}
			select {
			case <-exited: // On a busy machine, a short job may finish between two looks.
				return true
			default:
				return saves == 0
			}
		}, time.Minute, time.Millisecond)
		if err := cmd.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
			require.NoError(t, err)
		}
	}
	<-exited
	if signal != os.Kill {
		require.NoError(t, json.Unmarshal(stdout.Bytes(), &result))
	}
	return cmd.ProcessState.ExitCode(), result
}

func TestASignalGivesWhatWasCovered(t *testing.T) {
	t.Parallel()
	dir, covered := t.TempDir(), uint64(0)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		code, result := runUntil(t, signal, 2, dir, "check", "hs", "--n", "18")
		assert.Equal(t, 3, code)
		assert.Contains(t, result.Reason, "interrupted by a signal")
		assert.Equal(t, covered, result.Resumed)
		assert.Greater(t, result.Sizes[0].Instances.Uint64(), covered)
		covered = result.Sizes[0].Instances.Uint64()
	}
}

func TestAKilledSearchResumesToTheSameCounts(t *testing.T) {
	t.Parallel()
	dir, job := t.TempDir(), []string{"check", "two-phase-commit", "--n", "8", "--reduce", "none"}
	for range 2 {
		runUntil(t, os.Kill, 2, dir, job...)
	}
	code, result := runUntil(t, nil, 0, dir, job...)
	assert.Equal(t, 0, code)
	assert.Positive(t, result.Resumed)
	assert.Equal(t, uint64(1_745_408), result.Sizes[0].States) // 6^8 + 4^8 + 2^8
	assert.Equal(t, uint64(18_507_777), result.Sizes[0].Transitions)
}
