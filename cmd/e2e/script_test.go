// These tests drive the command line as a user does. They are a module of their own, so that what they need stays out
// of users' module graphs.
package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recount-checker/recount/algorithms/catalog"
	"github.com/recount-checker/recount/cmd/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"recount": func() { cli.Main(catalog.All()...) },
		"faulty":  func() { cli.Main(faultySpecs()...) },
	})
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits": exits, "json": jsonHas, "replace": replace,
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Cmds: scriptCommands})
}

// exits CODE PROGRAM ARGS... runs a program, which must exit with that code and print no stack trace.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH=VALUE... asserts on the JSON in stdout. A path is keys and indices joined by dots.
func jsonHas(ts *testscript.TestScript, _ bool, args []string) {
	var root any
	decoder := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	decoder.UseNumber()
	ts.Check(decoder.Decode(&root))
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := root
		for key := range strings.SplitSeq(path, ".") {
			if index, err := strconv.Atoi(key); err == nil {
				value = value.([]any)[index]
			} else {
				value = value.(map[string]any)[key]
			}
		}
		if got := fmt.Sprint(value); got != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

// replace FILE OLD NEW prints the file with its last OLD changed.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	at := strings.LastIndex(text, args[1])
	if at < 0 {
		ts.Fatalf("%s does not contain %s", args[0], args[1])
	}
	fmt.Fprint(ts.Stdout(), text[:at], args[2], text[at+len(args[1]):])
}
