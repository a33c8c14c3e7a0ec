package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/cmd/internal/scaffold"
)

// The tutorial's test builds and runs the module. This one only has the go command resolve it, without a download.
func TestTheModuleResolvesAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "My Élection (2)")
	require.NoError(t, scaffold.Write(dir, scaffold.Options{}))
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-test", "./...")
	list.Dir, list.Env = dir, append(os.Environ(), "GOFLAGS=-mod=readonly", "GOWORK=off")
	output, err := list.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "example.com/my-lection-2/election\n")
}

func TestNothingIsOverwritten(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".gitignore", "main.go"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666))
	}
	require.ErrorContains(t, scaffold.Write(dir, scaffold.Options{}), "main.go exists already")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)

	require.NoError(t, os.Remove(filepath.Join(dir, "main.go")))
	require.NoError(t, scaffold.Write(dir, scaffold.Options{}))
	kept, err := os.ReadFile(filepath.Join(dir, ".gitignore"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
}

func TestBadOptionsWriteNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	require.ErrorContains(t, scaffold.Write(dir, scaffold.Options{Module: `a "b"`}), "no module path")
	require.ErrorContains(t, scaffold.Write(dir, scaffold.Options{Checkout: t.TempDir()}), "not a checkout of recount")
	assert.NoDirExists(t, dir)
}
