package outfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// descriptor matches the names of a process's open files, to which /dev/stdout and its like lead.
var descriptor = regexp.MustCompile(`^/(dev|proc/[^/]+)/fd/\d+$`)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Name turns a label, such as an algorithm's name, into a part of a file's name that is safe anywhere.
func Name(label string) string {
	const longest = 100
	name := unsafeInName.ReplaceAllString(label, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "recount")
}

// Resolve returns the absolute path that a write would reach through symbolic links, whether or not a file is there.
func Resolve(path string) string {
	if working, err := os.Getwd(); err == nil && !filepath.IsAbs(path) && filepath.VolumeName(path) == "" {
		path = working + string(filepath.Separator) + path // Join would cancel a ".." against a link.
	}
	const mostLinks = 40
	links := 0
	var resolve func(path string) string
	resolve = func(path string) string {
		for len(path) > 1 && os.IsPathSeparator(path[len(path)-1]) {
			path = path[:len(path)-1]
		}
		folder, name := filepath.Split(path)
		if name == "" || folder == "" {
			return path
		}
		if len(folder) > len(filepath.VolumeName(folder))+1 {
			folder = resolve(folder)
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil || links == mostLinks || descriptor.MatchString(path) {
			return path
		}
		if links++; !filepath.IsAbs(target) {
			target = folder + string(filepath.Separator) + target
		}
		return resolve(target)
	}
	return resolve(path)
}

// IsStream reports whether path is a device, a pipe or an open descriptor, where writing replaces nothing.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() && !info.IsDir() || descriptor.MatchString(Resolve(path)))
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second) || Resolve(a) == Resolve(b)
}

// IsOpenAs reports whether path leads to the open file.
func IsOpenAs(path string, file *os.File) bool {
	named, namedErr := os.Stat(path)
	open, openErr := file.Stat()
	return namedErr == nil && openErr == nil && os.SameFile(named, open)
}

// Kind is a stored JSON format, whose files replace only their like.
type Kind struct {
	// Name is for messages.
	Name string
	// Format is the value that Keys lead to, from the top of such a file.
	Format string
	Keys   []string
}

// Admit returns an error if writing to path would replace a file that is neither empty nor of this kind.
func (k Kind) Admit(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Size() == 0 || IsStream(path) || k.describes(path) {
		return nil
	}
	return fmt.Errorf("cannot write %s: it is not a %s, and is left as it is; give another name, or remove it", path, k.Name)
}

// describes reads no further than the format's name, so it knows a truncated file too.
func (k Kind) describes(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	in := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	for _, key := range k.Keys {
		if opening, _ := in.Token(); opening != json.Delim('{') {
			return false
		}
		for name, err := in.Token(); name != key; name, err = in.Token() {
			if _, isKey := name.(string); err != nil || !isKey || in.Decode(new(json.RawMessage)) != nil {
				return false
			}
		}
	}
	format, _ := in.Token()
	return format == k.Format
}
