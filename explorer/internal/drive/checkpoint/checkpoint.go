// Package checkpoint keeps a job's progress in a folder, so that a crash at any moment leaves the last save whole.
//
// The first build to use the folder writes the file "checkpoint", and each later one a "checkpoint-TAG" of its own. A
// file is a line with the format and its version, a line of JSON, an engine's snapshot of any length, and the CRC-32C
// of all that.
package checkpoint

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"

	"github.com/recount-checker/recount/counterexamples/outfile"
)

const (
	// First is the name of the first build's file.
	First   = "checkpoint"
	header  = "recount-checkpoint %d\n"
	version = 2
)

var (
	errDamaged = errors.New("it is damaged: its checksum does not match")
	fileName   = regexp.MustCompile(`^` + First + `(-[0-9a-f]{12})?$`)
)

// Name returns the name of the file of a later build.
func Name(build string) string { return fmt.Sprintf("%s-%.6x", First, sha256.Sum256([]byte(build))) }

// Store is a locked checkpoint folder.
type Store struct {
	dir    string
	lock   *flock.Flock
	loaded map[string]*os.File
}

// Open makes the folder if need be, and locks it against other processes.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another process is using it")
	}
	return &Store{dir: dir, lock: lock, loaded: map[string]*os.File{}}, nil
}

// Close releases the folder.
func (s *Store) Close() {
	for _, file := range s.loaded {
		file.Close()
	}
	_ = s.lock.Close() // The lock goes with the process in any case.
}

// Files lists the names of the checkpoints in the folder, in order.
func (s *Store) Files() (names []string, err error) {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if fileName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Load verifies a checkpoint and reads its JSON into progress. It returns a reader of the snapshot, valid until the
// next Save under that name.
func (s *Store) Load(name string, progress any) (snapshot io.Reader, err error) {
	file, err := os.Open(filepath.Join(s.dir, name))
	if err != nil {
		return nil, err
	}
	s.loaded[name] = file
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	length := max(0, info.Size()-crc32.Size)
	body := bufio.NewReader(io.NewSectionReader(file, 0, length))
	var stored int
	if _, err = fmt.Fscanf(body, header, &stored); err != nil || stored < 1 {
		return nil, errors.New("it is damaged, or not a recount checkpoint")
	}
	if stored > version {
		return nil, fmt.Errorf("it has format version %d, and this recount reads up to version %d", stored, version)
	}
	if err = verify(file, length); err != nil {
		return nil, err
	}
	line, err := body.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, progress)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return body, nil
}

func verify(file io.Reader, length int64) error {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.CopyN(sum, file, length); err != nil {
		return err
	}
	var stored uint32
	if binary.Read(file, binary.BigEndian, &stored) != nil || stored != sum.Sum32() {
		return errDamaged
	}
	return nil
}

// Save replaces a checkpoint atomically. If it fails, the last one stands. Snapshot may be nil.
func (s *Store) Save(name string, progress any, snapshot func(io.Writer) error) error {
	return outfile.WriteVia(filepath.Join(s.dir, name), name+".partial", func(w io.Writer) error {
		err := write(w, progress, snapshot)
		if file := s.loaded[name]; file != nil && err == nil {
			file.Close() // Windows does not replace an open file.
			delete(s.loaded, name)
		}
		return err
	})
}

func write(file io.Writer, progress any, snapshot func(io.Writer) error) error {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<18)
	fmt.Fprintf(out, header, version)
	err := json.NewEncoder(out).Encode(progress)
	if err == nil && snapshot != nil {
		err = snapshot(out)
	}
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		err = binary.Write(file, binary.BigEndian, sum.Sum32())
	}
	return err
}
