package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/outfile"
	"github.com/recount-checker/recount/model/topology"
)

// namedFile is a file that a command reads or writes, with the words that name it in an error.
type namedFile struct{ role, path string }

var shardKind = outfile.Kind{Name: "shard result", Format: "recount-shard", Keys: []string{"part", "format"}}

func flagText(cmd *cobra.Command, name string) string {
	if flag := cmd.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// topologyFile returns the path that --topology gives, or "" if it gives none.
func topologyFile(cmd *cobra.Command) string {
	path := flagText(cmd, "topology")
	if _, err := topology.ParseFamily(path); err == nil || path == "-" {
		return ""
	}
	return path
}

func inputsOf(cmd *cobra.Command, args []string) (inputs []namedFile) {
	if path := topologyFile(cmd); path != "" {
		inputs = append(inputs, namedFile{"the input of --topology", path})
	}
	if cmd.Name() == "replay" || cmd.Name() == "merge" {
		for _, path := range args {
			inputs = append(inputs, namedFile{"an input of " + cmd.Name(), path})
		}
	}
	if path, err := os.Executable(); err == nil {
		inputs = append(inputs, namedFile{"this program", path})
	}
	return inputs
}

func outputsOf(cmd *cobra.Command) (outputs []namedFile) {
	for _, name := range []string{"checkpoint", "trace", "out", "junit", "graph", "plot", "output"} {
		if path := flagText(cmd, name); path != "" && !outfile.IsStream(path) {
			outputs = append(outputs, namedFile{"--" + name, path})
		}
	}
	return outputs
}

// isFolder reports whether an output is a folder, in which recount names the files.
func (f namedFile) isFolder() bool {
	return f.role == "--checkpoint" || f.role == "--trace" && namesFolder(f.path)
}

// replaces reports whether writing f would take the place of the other file, or of a folder above it.
func (f namedFile) replaces(other namedFile) bool {
	if f.isFolder() {
		return false
	}
	folder, name := filepath.Split(outfile.Resolve(f.path))
	stored := strings.HasPrefix(name, "checkpoint") && filepath.Ext(strings.TrimSuffix(name, ".partial")) == "" || name == "lock"
	return outfile.Same(f.path, other.path) ||
		strings.HasPrefix(outfile.Resolve(other.path), folder+name+string(filepath.Separator)) ||
		other.role == "--checkpoint" && stored && outfile.Same(folder, other.path)
}

// guardFiles runs before every command. It refuses outputs that would destroy a file or have nowhere to go, since a
// long job should not find that out at its end.
func (a *app) guardFiles(cmd *cobra.Command, args []string) error {
	a.inputs = inputsOf(cmd, args)
	outputs := outputsOf(cmd)
	for i, output := range outputs {
		if err := a.admit(output, slices.Delete(slices.Clone(outputs), i, i+1)); err != nil {
			return err
		}
	}
	for _, output := range outputs {
		// A counterexample is still shown if its trace cannot be saved.
		if output.role != "--trace" && !output.isFolder() {
			if err := outfile.Try(output.path); err != nil {
				return err
			}
		}
	}
	// A crash leaves no chance to do this later.
	return a.retractJUnit(flagText(cmd, "junit"), "the command did not finish")
}

func (a *app) admit(output namedFile, others []namedFile) error {
	clash := func(role string) error {
		return fmt.Errorf("%s %s would replace %s: give it another name", output.role, output.path, role)
	}
	if info, err := os.Stat(output.path); err == nil && info.IsDir() {
		return nil // Nothing replaces a folder.
	}
	for _, other := range slices.Concat(a.inputs, others) {
		if output.replaces(other) {
			return clash(other.role + " (" + other.path + ")")
		}
	}
	for role, stream := range map[string]any{"standard input": a.stdin, "standard output": a.stdout, "standard error": a.stderr} {
		if file, ok := stream.(*os.File); ok && !outfile.IsStream(output.path) && outfile.IsOpenAs(output.path, file) {
			return clash("the file that is " + role)
		}
	}
	switch output.role {
	case "--trace":
		return counterexamples.CanSave(output.path)
	case "--out":
		return shardKind.Admit(output.path)
	}
	return nil
}
