// Package outfile writes every file that recount makes, so that a failure or a crash leaves the old file whole.
//
// The package is for recount's own engines. It is no part of the promised API, and changes freely.
package outfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Bytes makes the content of a file from its text.
func Bytes(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}

// Write makes or replaces a file atomically, with its folder if need be. A replaced file keeps its mode, and a symbolic
// link keeps pointing to it. A device or a pipe is written through.
func Write(path string, content func(io.Writer) error) error {
	return WriteVia(path, scratchName(), content)
}

// WriteVia is [Write] with a fixed name for the unfinished file, so that crashes leave one at most. The caller must be
// the only writer.
func WriteVia(path, scratch string, content func(io.Writer) error) error {
	if IsStream(path) {
		return failed(path, stream(path, content))
	}
	target := Resolve(path)
	old, err := replaceable(target)
	if err != nil {
		return failed(path, err)
	}
	return failed(path, stage(filepath.Join(filepath.Dir(target), scratch), old, content, func(staged string) error {
		return os.Rename(staged, target)
	}))
}

// Add writes a file that recount names itself, and returns its path. If the path holds something else, it takes the
// first free one of NAME-2.EXT, NAME-3.EXT and so on. It replaces only a file that outdated, which may be nil, accepts.
func Add(path string, text []byte, outdated func(path string) bool) (string, error) {
	ending := filepath.Ext(path)
	free := path
	err := stage(filepath.Join(filepath.Dir(path), scratchName()), nil, Bytes(text), func(staged string) error {
		for number := 2; ; number++ {
			switch err := link(staged, free); {
			case !errors.Is(err, fs.ErrExist):
				return err
			case Holds(free, text):
				return nil
			case outdated != nil && !IsStream(free) && outdated(free):
				return Write(free, Bytes(text))
			}
			free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ending), number, ending)
		}
	})
	return free, failed(free, err)
}

// AddFolder makes a new folder: path, or else the first free one of PATH-2, PATH-3 and so on.
func AddFolder(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", failed(path, err)
	}
	for free, number := path, 2; ; free, number = fmt.Sprintf("%s-%d", path, number), number+1 {
		if err := os.Mkdir(free, 0o777); !errors.Is(err, fs.ErrExist) {
			return free, failed(free, err)
		}
	}
}

// Holds reports whether path is a file with just this text.
func Holds(path string, text []byte) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(text)) {
		return false
	}
	held, err := os.ReadFile(path)
	return err == nil && bytes.Equal(held, text)
}

// Try finds out, before a long job, whether [Write] could write the file. It changes no file.
func Try(path string) error {
	if IsStream(path) {
		return nil
	}
	target := Resolve(path)
	_, err := replaceable(target)
	if err == nil {
		err = stage(filepath.Join(filepath.Dir(target), scratchName()), nil, Bytes(nil), func(string) error { return nil })
	}
	return failed(path, err)
}

func scratchName() string { return ".recount-" + rand.Text()[:12] + ".partial" }

func failed(path string, err error) error {
	if err == nil {
		return nil
	}
	if detailed, ok := errors.AsType[*fs.PathError](err); ok && detailed.Op != "mkdir" {
		err = detailed.Err // Its path is the scratch file's.
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// replaceable returns the file at path, or nil if there is none. A rename would ignore that it is write-protected.
func replaceable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

// stage writes the content to the disk under a scratch name, with the old file's mode, and hands it to publish.
func stage(scratch string, old fs.FileInfo, content func(io.Writer) error, publish func(staged string) error) error {
	if err := os.MkdirAll(filepath.Dir(scratch), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	_ = os.Remove(scratch) // What a crash left. If it stays, the next line fails.
	file, err := os.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(scratch) }() // It is gone already after a rename.
	if old != nil {
		_ = file.Chmod(old.Mode()) // Undoes the umask, where the file system has modes.
	}
	if err = content(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return publish(scratch)
}

// link gives a file a name that nothing has, or fails with fs.ErrExist, even if processes race for it.
func link(staged, path string) error {
	err := os.Link(staged, path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// The file system has no hard links, so an empty file reserves the name.
	reserved, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(reserved.Close(), os.Rename(staged, path))
}

func stream(path string, content func(io.Writer) error) error {
	// Opened again, a redirected standard stream would have a position of its own, and overwrite what is printed.
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if IsOpenAs(path, standard) {
			return content(standard)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
