package counterexamples_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/internal/specimen"
	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/properties/spec"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	c := specimen.All(t)["hostile"]
	clean := string(written(t, c.Trace(t)))
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(clean), "", "\t"))
	var tree any
	require.NoError(t, json.Unmarshal([]byte(clean), &tree))
	sorted, err := json.Marshal(tree)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          wide,
		"indented":        indented.String(),
		"sorted keys":     string(sorted),
		"other escapes":   strings.ReplaceAll(clean, `\u003c`, "<"),
		"unknown key":     `{"note": "mine",` + clean[1:],
	} {
		read, err := counterexamples.Read(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.True(t, replay(t, c.Spec, read).Reproduced, name)
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	clean := string(written(t, specimen.All(t)["lasso"].Trace(t)))
	edit := func(old, replacement string) string {
		require.Contains(t, clean, old)
		return strings.Replace(clean, old, replacement, 1)
	}
	for cause, text := range map[string]string{
		"the file is empty":         " \n",
		"it is not JSON":            "digraph {}",
		`it lacks "format"`:         `{"vars": [], "states": []}`,
		"not a recount trace":       "[1, 2]",
		"truncated":                 clean[:len(clean)/2],
		"format version 3":          edit(`"version":2`, `"version":3,"steps":"of another shape"`),
		"no format version":         edit(`"version":2,`, ""),
		"names no algorithm":        edit(`"election"`, `""`),
		"1 UIDs for 2 nodes":        edit(`"uids":[1,2]`, `"uids":[1]`),
		"loop starts at step 3":     edit(`"loop_start":2`, `"loop_start":3`),
		"step 1 does not fit":       edit(`"sent":[{"link":0`, `"sent":[{"link":7`),
		"leaves the network":        edit(`"to":1`, `"to":5`),
		"node that the network lac": edit(`"nodes":[0,1]`, `"nodes":[0,2]`),
	} {
		_, err := counterexamples.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnOversizeFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, 256<<20+1))
	_, err := counterexamples.Load(path)
	require.ErrorContains(t, err, "huge.json: the trace is larger than the limit of 256 MiB")

	if os.Getenv("RECOUNT_LONG") != "" {
		stream, err := os.Open(path)
		require.NoError(t, err)
		defer stream.Close()
		_, err = counterexamples.Read(stream)
		require.ErrorContains(t, err, "limit of 256 MiB")
	}
}

func TestSaveMakesItsFolder(t *testing.T) {
	recorded, path := specimen.All(t)["sync"].Trace(t), filepath.Join(t.TempDir(), "new", "trace.json")
	require.NoError(t, recorded.Save(path))
	loaded, err := counterexamples.Load(path)
	require.NoError(t, err)
	assert.Equal(t, written(t, recorded), written(t, loaded))
}

// The files under testdata/v1 are never rewritten: every later release must still read and replay them.
func TestStoredVersion1TracesReplay(t *testing.T) {
	for name, c := range specimen.All(t) {
		stored, err := counterexamples.Load(filepath.Join("testdata", "v1", name+".json"))
		require.NoError(t, err)
		assert.Equal(t, 1, stored.Version)
		replayed := replay(t, c.Spec, stored)
		assert.True(t, replayed.Reproduced, "%s: %s", name, replayed.Explanation)
	}
}

// Whatever Read accepts can be written again, replayed and shown, without a panic.
func FuzzRead(f *testing.F) {
	seeds, err := filepath.Glob(filepath.Join("testdata", "v1", "*.json"))
	require.NoError(f, err)
	for _, path := range seeds {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(text)
	}
	algorithms := []spec.Spec{
		specimen.Election(specimen.ForwardsAll), specimen.Gossip("psst", 2), specimen.Workshop(), specimen.Maximum(),
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		read, err := counterexamples.Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		require.Equal(t, read.Len(), reread(t, read).Len())
		for _, algorithm := range algorithms {
			if replayed, err := counterexamples.Replay(algorithm, read); err == nil {
				require.Equal(t, replayed.Reproduced, replayed.DivergedAt < 0)
			}
		}
		for _, format := range []func(io.Writer, *trace, render.Options) error{
			render.Text, render.HTML, render.ITF, render.DOT, render.Mermaid,
		} {
			if err := format(io.Discard, read, render.Options{Slice: true, Width: 60}); err != nil {
				require.ErrorContains(t, err, "damaged")
			}
		}
	})
}
