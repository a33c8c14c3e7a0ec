package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/outfile"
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
	if found := result.Counterexample; found != nil {
		found.File = a.keepTrace(found.Trace, f)
	} else if growth := result.Growth; growth != nil {
		growth.File = a.keepTrace(growth.Trace, f)
	}
	if f.json {
		if err := writeJSON(a.stdout, result); err != nil {
			return err
		}
	} else {
		a.printResult(result)
	}
	// The report goes first, so that a name that recount picks for the shard cannot be the report's.
	var err error
	if f.junit != "" {
		err = writeJUnit(f.junit, resultSuite(result))
	}
	if result.Part != nil && (f.out != "" || !f.json) {
		err = errors.Join(err, a.saveShard(result, f.out, shard))
	}
	return err
}

func (a *app) saveShard(result *explorer.Result, path string, shard explorer.Shard) error {
	var text bytes.Buffer
	err := writeJSON(&text, result)
	if err != nil {
		return err
	}
	if path == "" {
		path = fmt.Sprintf("%s-shard-%d-of-%d.json", outfile.Name(result.Algorithm), shard.Index, shard.Count)
		if path, err = outfile.Add(path, text.Bytes(), func(taken string) bool {
			earlier, err := readPart(taken)
			return err == nil && result.Part.Supersedes(earlier)
		}); err == nil {
			a.warn("the shard's result goes to %s", path)
		}
	} else if err = shardKind.Admit(path); err == nil {
		err = outfile.Write(path, outfile.Bytes(text.Bytes()))
	}
	a.shardFinished = err == nil && result.Part.Finished()
	return err
}

// keepTrace returns the file that it saved, if any. It does not fail the command: a result is worth more than its file.
func (a *app) keepTrace(trace *counterexamples.Trace, f *outputFlags) string {
	if trace == nil || trace.Omitted > 0 {
		return ""
	}
	path, err := saveTrace(trace, f.trace)
	if err == nil {
		return path
	}
	a.warn("the trace could not be saved: %v", err)
	if f.json {
		a.printTrace(a.stderr, trace)
	}
	return ""
}

// saveTrace takes a file or a folder.
func saveTrace(trace *counterexamples.Trace, path string) (string, error) {
	if path == "" || namesFolder(path) {
		return trace.SaveIn(cmp.Or(path, traceFolder), trace.Algorithm)
	}
	return path, trace.Save(path)
}

func namesFolder(path string) bool {
	info, err := os.Stat(path)
	return os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir()
}

func (a *app) printTrace(w io.Writer, trace *counterexamples.Trace) {
	// Nobody reads a larger table, and laying it out would take more memory than the trace.
	const mostSteps, mostCells = 5000, 250_000
	if trace.Omitted > 0 || trace.Len() > mostSteps || trace.Len()*trace.Network.Nodes > mostCells {
		fmt.Fprintf(w, "The run of %s is too long to show here.\n", plural(uint64(trace.Len()), "step"))
		if trace.Violation != nil {
			fmt.Fprintf(w, "It violates %s: %s.\n", trace.Violation.Property, trace.Violation.Message)
		}
	} else if err := render.Text(w, trace, renderOptions(w)); err != nil {
		a.warn("the trace could not be shown: %v", err)
	}
}

func (a *app) printReplayHint(path string) {
	if path != "" {
		fmt.Fprintf(a.stdout, "Replay: %s\n", shellescape.QuoteCommand([]string{a.name, "replay", path}))
	}
}

// writeFile renders the whole content first, so that a failure sends nothing down a pipe either.
func writeFile(path string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return outfile.Write(path, outfile.Bytes(text.Bytes()))
}

// canWrite tries out a file that will be written later. It accepts the empty path.
func canWrite(path string) error {
	if path == "" {
		return nil
	}
	return outfile.Try(path)
}
