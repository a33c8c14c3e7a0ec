package main

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/recount-checker/recount/"

var update = flag.Bool("update", false, "add new exported names to docs/api.txt")

func load(t *testing.T, mode packages.LoadMode) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName}, module+"...")
	require.NoError(t, err)
	require.NotEmpty(t, loaded)
	require.Zero(t, packages.PrintErrors(loaded))
	return loaded
}

func folder(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
	return first
}

func TestImportsRunOneWay(t *testing.T) {
	mayImport := map[string][]string{
		"model":           {"model"},
		"properties":      {"properties", "model"},
		"counterexamples": {"counterexamples", "properties", "model"},
		"algorithms":      {"algorithms", "properties", "model"},
		"explorer":        {"explorer", "counterexamples", "properties", "model"},
		"cmd":             {"cmd", "algorithms", "explorer", "counterexamples", "properties", "model"},
	}
	for _, pkg := range load(t, packages.NeedImports|packages.NeedDeps) {
		require.Contains(t, mayImport, folder(pkg.PkgPath))
		for path := range pkg.Imports {
			if strings.HasPrefix(path, module) {
				assert.Contains(t, mayImport[folder(pkg.PkgPath)], folder(path), "%s imports %s", pkg.PkgPath, path)
			}
		}
		// What production code links must stay light.
		if folder(pkg.PkgPath) == "algorithms" || pkg.PkgPath == module+"explorer/live" {
			for dependency := range packages.Postorder([]*packages.Package{pkg}) {
				assert.NotRegexp(t, `^testing$|cobra|rapid|gonum|/render$`, dependency.PkgPath, "%s needs it", pkg.PkgPath)
			}
		}
	}
}

// TestTheExportedAPIIsTheRecordedOne fails when a name goes or changes, which breaks users, and when one comes
// unrecorded, since it is a promise from then on.
func TestTheExportedAPIIsTheRecordedOne(t *testing.T) {
	if os.Getenv("RECOUNT_LONG") == "" && !*update {
		t.Skip("it type-checks every package: set RECOUNT_LONG=1")
	}
	var now []string
	for _, pkg := range load(t, packages.NeedTypes) {
		if pkg.Name != "main" && !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			now = append(now, features(pkg.Types)...)
		}
	}
	slices.Sort(now)
	const path = "../../docs/api.txt"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	recorded := slices.Collect(strings.Lines(string(text)))
	lacking := func(these, others []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(others, line) })
	}
	require.Empty(t, lacking(recorded, now), "released API was removed or changed")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(now, "")), 0o666))
	} else {
		assert.Empty(t, lacking(now, recorded), "record new API with -update")
	}
}

// features lists a package's exported names with their types, a line each.
func features(pkg *types.Package) (lines []string) {
	qualify := func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		return other.Name()
	}
	// Parameter names are no part of the promise.
	parameterName := regexp.MustCompile(`(\(|, )(?:[a-z_]\w*) `)
	add := func(format string, args ...any) {
		line := parameterName.ReplaceAllString(fmt.Sprintf(format, args...), "$1")
		lines = append(lines, strings.TrimPrefix(pkg.Path(), module)+": "+line+"\n")
	}
	for _, name := range pkg.Scope().Names() {
		switch object := pkg.Scope().Lookup(name); object := object.(type) {
		case *types.Const:
			if object.Exported() {
				add("%s = %s", types.ObjectString(object, qualify), object.Val())
			}
		case *types.TypeName:
			if object.Exported() {
				typeFeatures(object, qualify, add)
			}
		default:
			if object.Exported() {
				add("%s", types.ObjectString(object, qualify))
			}
		}
	}
	return lines
}

func typeFeatures(object *types.TypeName, qualify types.Qualifier, add func(string, ...any)) {
	switch shape := object.Type().Underlying().(type) {
	case *types.Struct:
		add("type %s struct", types.TypeString(object.Type(), qualify))
		for i := range shape.NumFields() {
			if field := shape.Field(i); field.Exported() {
				add("%s", strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s",
					object.Name(), field.Name(), types.TypeString(field.Type(), qualify), shape.Tag(i))))
			}
		}
	case *types.Interface:
		// Users implement an interface unless it is sealed, so a new method changes it.
		if slices.ContainsFunc(slices.Collect(shape.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			add("type %s sealed interface", types.TypeString(object.Type(), qualify))
		} else {
			add("%s", types.ObjectString(object, qualify))
			return
		}
	default:
		add("%s", types.ObjectString(object, qualify))
	}
	receiver := object.Type()
	if !types.IsInterface(receiver) {
		receiver = types.NewPointer(receiver)
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			add("method %s.%s %s", object.Name(), method.Obj().Name(), types.TypeString(method.Type(), qualify))
		}
	}
}
