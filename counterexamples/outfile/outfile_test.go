package outfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples/outfile"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAFileIsReplacedWholeOrNotAtAllAndKeepsItsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, outfile.Write("a/b/file", outfile.Bytes([]byte("old"))))
	require.NoError(t, os.Chmod("a/b/file", 0o660))
	require.NoError(t, os.Symlink("a/b", "folder"))
	require.NoError(t, os.Symlink("folder/../b/file", "link"))

	require.ErrorContains(t, outfile.Write("link", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errors.New("the disk is full")
	}), "cannot write link: the disk is full")
	require.NoError(t, outfile.Try("link"))
	assert.Equal(t, "old", read(t, "a/b/file"))

	require.NoError(t, outfile.Write("link", outfile.Bytes([]byte("new"))))
	assert.Equal(t, "new", read(t, "a/b/file"))
	info, err := os.Stat("a/b/file")
	require.NoError(t, err)
	assert.EqualValues(t, 0o660, info.Mode().Perm())
	left, err := os.ReadDir("a/b")
	require.NoError(t, err)
	assert.Len(t, left, 1)

	assert.True(t, outfile.Same("folder/unborn", "./a/b/unborn"))
	assert.False(t, outfile.Same("folder/unborn", "unborn"))
	require.NoError(t, os.Symlink("loop", "loop"))
	require.Error(t, outfile.Try("loop"))
	require.ErrorContains(t, outfile.Try("a"), "it is a folder")
	require.NoError(t, outfile.Write(os.DevNull, outfile.Bytes([]byte("gone"))))
}

func TestRacingAdditionsAllSurvive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work.json")
	var names [8]string
	var writers sync.WaitGroup
	for i := range names {
		writers.Go(func() { names[i], _ = outfile.Add(path, []byte(strconv.Itoa(i/2)), nil) })
	}
	writers.Wait()
	for i, name := range names {
		assert.Equal(t, strconv.Itoa(i/2), read(t, name))
		assert.Equal(t, names[i^1], name, "equal content makes one file")
	}
}

func TestAKindReplacesOnlyItsLike(t *testing.T) {
	kind, path := outfile.Kind{Name: "box", Format: "box", Keys: []string{"lid", "format"}}, filepath.Join(t.TempDir(), "file")
	for text, admitted := range map[string]bool{
		"": true, `{"a": [{}], "lid": {"b": 1, "format": "box", "cut`: true, "\ufeff" + `{"lid": {"format": "box"}}`: true,
		"package main": false, `{"format": "box"}`: false, `{"a": {"lid": {"format": "box"}}}`: false, `{"lid": {"format": 1}}`: false,
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		assert.Equal(t, admitted, kind.Admit(path) == nil, text)
	}
}
