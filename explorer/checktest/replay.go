package checktest

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// Reproduces requires that every trace at path replays exactly, state for state, violation and all. It pins the
// counterexamples of broken variants, and recorded correct runs.
//
// Path is a file, or a folder whose .json files are all traces. Each is replayed on the Spec or the variant that it
// names. In a folder, those of other algorithms are left out, but one at least must remain.
func Reproduces(t testing.TB, algorithm spec.Spec, path string) {
	t.Helper()
	replayAll(t, append(algorithm.Variants(), algorithm), path, func(s spec.Spec, trace *counterexamples.Trace) string {
		replayed, err := counterexamples.Replay(s, trace)
		if err != nil {
			return err.Error()
		}
		if !replayed.Reproduced {
			return "it does not reproduce. " + replayed.Explanation
		}
		return ""
	})
}

// StaysFixed is the regression test for bugs that were fixed: it requires that no counterexample at path violates its
// property any more. A fix usually changes the run, and a trace that can no longer be followed would test nothing.
// So besides replaying its choices, StaysFixed checks the property exhaustively on the trace's own instance and
// setting, and fails unless that proves it: the search must end within a million states, and not be vacuous.
//
// Path is as for [Reproduces], except that traces of the Spec's broken variants are left out too.
func StaysFixed(t testing.TB, algorithm spec.Spec, path string) {
	t.Helper()
	replayAll(t, []spec.Spec{algorithm}, path, func(s spec.Spec, trace *counterexamples.Trace) string {
		t.Helper()
		if trace.Violation == nil {
			return "it is not a counterexample: use Reproduces for a correct run"
		}
		replayed, err := counterexamples.Replay(s, trace)
		if err != nil {
			return err.Error()
		}
		if !replayed.Gone && len(replayed.Run.Steps) > 0 {
			return fmt.Sprintf("%s is still violated. %s\n%s", trace.Violation.Property, replayed.Explanation, shown(trace))
		}
		c := configure([]Option{Scope(scopeOf(trace, replayed)), MaxStates(1_000_000)})
		result := c.explore(t, s, c.check)
		if found := result.Counterexample; found != nil {
			return fmt.Sprintf("%s is still violated on its instance, by another run.\n%s", found.Property, shown(found.Trace))
		}
		if result.Verdict != explorer.Holds {
			return fmt.Sprintf("%s is not proved on its instance, so the bug may still be there: %s\nscope: %s",
				trace.Violation.Property, result.Reason, result.Scope)
		}
		return ""
	})
}

func replayAll(t testing.TB, specs []spec.Spec, path string, verify func(spec.Spec, *counterexamples.Trace) string) {
	t.Helper()
	files, err := traceFiles(path)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var problems []string
	replayed := 0
	for _, file := range files {
		trace, err := counterexamples.Load(file)
		if err != nil {
			problems = append(problems, err.Error())
			continue
		}
		named := slices.IndexFunc(specs, func(s spec.Spec) bool { return s.Name() == trace.Algorithm })
		if named < 0 && file == path { // A file that is asked for by name is meant for this Spec.
			named = len(specs) - 1
		}
		if named < 0 {
			t.Logf("%s is left out: it is a trace of %s", file, trace.Algorithm)
			continue
		}
		replayed++
		if problem := verify(specs[named], trace); problem != "" {
			problems = append(problems, fmt.Sprintf("%s: %s\nreplay: %s", file, problem, replayCommand(file)))
		}
	}
	if problems != nil {
		t.Fatalf("%s", strings.Join(problems, "\n\n"))
	}
	if replayed == 0 {
		t.Fatalf("%s holds no trace of %s", path, specs[len(specs)-1].Name())
	}
}

func traceFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".json") && !strings.HasSuffix(name, ".itf.json") {
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	return files, err
}

// scopeOf is the one instance and setting of a trace.
func scopeOf(trace *counterexamples.Trace, replayed *counterexamples.Replayed) spec.Scope {
	instance, setting := replayed.System.Instance(), replayed.System.Setting()
	setting.Channels, setting.Initiators = cmp.Or(setting.Channels, model.FIFO), cmp.Or(setting.Initiators, model.Everyone)
	return spec.Scope{
		Instances: topology.Selection{
			Networks: []*model.Network{instance.Network}, UIDs: topology.Exactly(instance.UIDs...),
			Root: topology.RootAt(instance.UIDs[instance.Root]), Ports: topology.FixedPorts, Weights: topology.FileWeights,
		},
		Setting: setting, NoFaults: setting.Faults.Total() == 0, Params: trace.Params, Properties: []string{trace.Violation.Property},
	}
}
