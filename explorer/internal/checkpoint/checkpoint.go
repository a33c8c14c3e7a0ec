// Package checkpoint keeps a job's progress in a folder, so that a crash at any moment leaves the last save whole.
//
// The folder holds one file: a line with the format and its version, a line of JSON, an engine's snapshot of any
// length, and the CRC-32C of all that.
package checkpoint

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	fileName = "checkpoint"
	header   = "recount-checkpoint %d\n"
	version  = 1
)

var errDamaged = errors.New("it is damaged: its checksum does not match")

// Store is a locked checkpoint folder.
type Store struct {
	path   string
	lock   *flock.Flock
	loaded *os.File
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
	return &Store{path: filepath.Join(dir, fileName), lock: lock}, nil
}

// Close releases the folder.
func (s *Store) Close() {
	s.release()
	_ = s.lock.Close() // The lock goes with the process in any case.
}

func (s *Store) release() {
	if s.loaded != nil {
		s.loaded.Close()
		s.loaded = nil
	}
}

// Load verifies the checkpoint and reads its JSON into progress. It returns a reader of the snapshot, valid until the
// next Save, or nil if the folder holds no checkpoint.
func (s *Store) Load(progress any) (snapshot io.Reader, err error) {
	if s.loaded, err = os.Open(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	info, err := s.loaded.Stat()
	if err != nil {
		return nil, err
	}
	length := max(0, info.Size()-crc32.Size)
	body := bufio.NewReader(io.NewSectionReader(s.loaded, 0, length))
	var stored int
	if _, err = fmt.Fscanf(body, header, &stored); err != nil || stored < 1 {
		return nil, errors.New("it is damaged, or not a recount checkpoint")
	}
	if stored > version {
		return nil, fmt.Errorf("it has format version %d, and this recount reads up to version %d", stored, version)
	}
	if err = s.verify(length); err != nil {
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

func (s *Store) verify(length int64) error {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.CopyN(sum, s.loaded, length); err != nil {
		return err
	}
	var stored uint32
	if binary.Read(s.loaded, binary.BigEndian, &stored) != nil || stored != sum.Sum32() {
		return errDamaged
	}
	return nil
}

// Save replaces the checkpoint atomically. If it fails, the last one stands. Snapshot may be nil.
func (s *Store) Save(progress any, snapshot func(io.Writer) error) error {
	partial := s.path + ".partial"
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file, progress, snapshot), file.Close()); err == nil {
		s.release()
		err = os.Rename(partial, s.path)
	}
	if err != nil {
		_ = os.Remove(partial) // Frees the disk. The next save would overwrite it anyway.
	}
	return err
}

func write(file *os.File, progress any, snapshot func(io.Writer) error) error {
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
	if err == nil {
		err = file.Sync()
	}
	return err
}
