package cluster

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recount-checker/recount/counterexamples/outfile"
)

// A job's verdict is in result-ID.txt and result-ID.json. That of the job submitted last is copied to result.txt and
// result.json, and the file latestFile holds its ID.
const latestFile = ".recount-latest"

var resultEndings = []string{".json", ".txt"}

// ResultFile returns the path of the job's own verdict, as .txt or .json.
func (j Job) ResultFile(ending string) string { return path.Join(j.Dir, "result-"+j.ID+ending) }

// becomeLatest clears away whatever could be taken for the verdict of this submission.
func (j Job) becomeLatest() error {
	if err := outfile.Write(path.Join(j.Dir, latestFile), outfile.Bytes([]byte(j.ID))); err != nil {
		return err
	}
	for _, ending := range resultEndings {
		if err := errors.Join(j.setAside(path.Join(j.Dir, "result"+ending)), j.setAside(j.ResultFile(ending))); err != nil {
			return err
		}
	}
	return nil
}

// setAside frees a name. The file's content stays in the folder: as some job's verdict, or else as earlier-NAME.
func (j Job) setAside(file string) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	entries, err := os.ReadDir(j.Dir)
	if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), "result-") && e.Name() != path.Base(file) && outfile.Holds(path.Join(j.Dir, e.Name()), text)
	}) {
		_, err = outfile.Add(path.Join(j.Dir, "earlier-"+path.Base(file)), text, nil)
	}
	if err != nil {
		return err
	}
	return os.Remove(file)
}

// Publish stores the job's verdict. The text comes last, so that whoever waits for it finds the JSON too.
func (j Job) Publish(asJSON, asText []byte) error {
	latest, err := os.ReadFile(path.Join(j.Dir, latestFile))
	isLatest := err != nil || string(latest) == j.ID
	for i, text := range [][]byte{asJSON, asText} {
		if shared := path.Join(j.Dir, "result"+resultEndings[i]); isLatest {
			if err = j.setAside(shared); err == nil {
				err = outfile.Write(shared, outfile.Bytes(text))
			}
			if err != nil {
				return err
			}
		}
		if err = outfile.Write(j.ResultFile(resultEndings[i]), outfile.Bytes(text)); err != nil {
			return err
		}
	}
	return nil
}
