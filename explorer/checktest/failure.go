package checktest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/explorer"
)

// failWith reports an unexpected violation, and saves its trace.
func (c *config) failWith(t testing.TB, result *explorer.Result) {
	t.Helper()
	found := result.Counterexample
	ending := ""
	if path, err := found.Trace.SaveIn(c.folder, result.Algorithm+"-"+found.Property); err != nil {
		ending = fmt.Sprintf("the trace could not be saved: %v", err)
	} else {
		ending = fmt.Sprintf("saved: %s\nreplay: %s", path, replayCommand(path))
	}
	t.Fatalf("%s violates %s with n = %d\nscope: %s\n%s\n%s", result.Algorithm, found.Property, found.N,
		strings.Join(append([]string{result.Scope}, result.Notes...), "\n"), shown(found.Trace), ending)
}

func shown(trace *counterexamples.Trace) string {
	var text strings.Builder
	if err := render.Text(&text, trace, render.Options{}); err != nil {
		return fmt.Sprintf("the trace cannot be shown: %v\n", err)
	}
	return text.String()
}

var safeInShell = regexp.MustCompile(`^[A-Za-z0-9_./:-]+$`)

// replayCommand works from any folder of the module. Only a command that was built with the Spec can replay its
// traces, so one in the tested package or at the module's root comes before the installed recount.
func replayCommand(path string) string {
	quote := func(word string) string {
		if word = filepath.ToSlash(word); safeInShell.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	command := "recount"
	if folder := commandFolder(); folder != "" {
		command = "go run " + quote(folder)
	}
	return command + " replay " + quote(path)
}

// commandFolder finds a package that calls cli.Main, at or under cmd of this folder or of one above it in the module.
func commandFolder() string {
	folder, err := os.Getwd()
	for err == nil {
		for _, pattern := range []string{"main.go", "cmd/*/main.go"} {
			matches, _ := filepath.Glob(filepath.Join(folder, pattern)) // A folder named like a bad pattern has none.
			for _, match := range matches {
				if source, err := os.ReadFile(match); err == nil && bytes.Contains(source, []byte("cli.Main(")) {
					return filepath.Dir(match)
				}
			}
		}
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil || folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return ""
}
