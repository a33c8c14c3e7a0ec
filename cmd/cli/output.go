package cli

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/explorer"
)

const traceFolder = "recount-traces"

// outputFlags say where a result goes.
type outputFlags struct {
	json              bool
	trace, out, junit string
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.trace, "trace", "", "write the trace to this `file` (default: a new one in ./"+traceFolder+")")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
}

// deliver saves and prints a result, and sets the exit code.
func (a *app) deliver(result *explorer.Result, f *outputFlags, shard explorer.Shard) error {
	a.code = exitCode(result.Verdict)
	a.saveCounterexample(result.Counterexample, f)
	if f.json {
		if err := writeJSON(a.stdout, result); err != nil {
			return err
		}
	} else {
		a.printResult(result)
	}
	if result.Part != nil && (f.out != "" || !f.json) {
		path := f.out
		if path == "" {
			path = fmt.Sprintf("%s-shard-%d-of-%d.json", fileName(result.Algorithm), shard.Index, shard.Count)
			a.warn("the shard's result goes to %s", path)
		}
		if err := writeFile(path, func(w io.Writer) error { return writeJSON(w, result) }); err != nil {
			return err
		}
		a.shardFinished = result.Part.Finished()
	}
	if f.junit != "" {
		return writeJUnit(f.junit, resultSuite(result))
	}
	return nil
}

// saveCounterexample does not fail the command: the counterexample is worth more than its file.
func (a *app) saveCounterexample(found *explorer.Counterexample, f *outputFlags) {
	if found == nil || found.Trace == nil {
		return
	}
	path, err := saveTrace(found.Trace, f.trace)
	if err == nil {
		found.File = path
		return
	}
	a.warn("the trace could not be saved: %v", err)
	if f.json {
		a.printTrace(a.stderr, found.Trace)
	}
}

// saveTrace takes a file or a folder. In a folder the name depends on the content, so no other trace is overwritten.
func saveTrace(trace *counterexamples.Trace, path string) (string, error) {
	if path == "" {
		path = traceFolder + "/"
	}
	if info, err := os.Stat(path); os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir() {
		hash := sha256.New()
		if err = trace.Write(hash); err != nil {
			return "", err
		}
		path = filepath.Join(path, fmt.Sprintf("%s-%x.json", fileName(trace.Algorithm), hash.Sum(nil)[:4]))
	}
	return path, trace.Save(path)
}

func fileName(algorithm string) string {
	return strings.Trim(regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(algorithm, "-"), "-")
}

func (a *app) printTrace(w io.Writer, trace *counterexamples.Trace) {
	if err := render.Text(w, trace, renderOptions(w)); err != nil {
		a.warn("the trace could not be shown: %v", err)
	}
}

func (a *app) printReplayHint(path string) {
	if path != "" {
		fmt.Fprintf(a.stdout, "Replay: %s\n", shellescape.QuoteCommand([]string{a.name, "replay", path}))
	}
}

// writeFile replaces a file whole or not at all.
func writeFile(path string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	// A device, pipe or link such as /dev/stdout is written through, not replaced.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, text.Bytes(), 0o666)
	}
	partial := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(partial, text.Bytes(), 0o666)
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // It may not exist.
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// canWrite tries out the folder of a file that will be written later. It accepts the empty path.
func canWrite(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case path == "" || err == nil:
		return nil
	}
	if err = writeFile(path, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	return os.Remove(path)
}
