package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

const recount = "github.com/recount-checker/recount"

// origin is where the new module gets recount: a version to download, or else a checkout.
type origin struct{ version, checkout string }

func locate(given string) (origin, error) {
	if given != "" {
		checkout, err := filepath.Abs(given)
		if err == nil && !isCheckout(checkout) {
			err = fmt.Errorf("%s is not a checkout of recount: it has no go.mod for %s", given, recount)
		}
		return origin{checkout: checkout}, err
	}
	info, known := debug.ReadBuildInfo()
	if !known {
		info = new(debug.BuildInfo)
	}
	// Each of these is empty, or not absolute, where it is unknown.
	here, _ := os.Getwd()
	_, source, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	return choose(info, here, filepath.FromSlash(source), program)
}

// choose prefers a version that was downloaded, since that proves it published. A tag alone does not.
func choose(info *debug.BuildInfo, near ...string) (origin, error) {
	var built debug.Module
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path == recount && m.Replace == nil {
			built = *m
		}
	}
	if built.Sum != "" {
		return origin{version: built.Version}, nil
	}
	for _, path := range near {
		for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
			if isCheckout(path) {
				return origin{checkout: path}, nil
			}
		}
	}
	if v := built.Version; semver.IsValid(v) && semver.Build(v) == "" && !module.IsPseudoVersion(v) {
		return origin{version: v}, nil
	}
	return origin{}, errors.New("this program is not a released version of recount, and no checkout of recount is " +
		"in sight for the module to build against: name one with --checkout")
}

func isCheckout(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(text) == recount
}

// moduleFiles returns go.mod and, for a checkout, go.sum. Taking over the checkout's requirements and checksums makes
// the module build at once, from what building recount has already downloaded.
func (o origin) moduleFiles(path string) (map[string][]byte, error) {
	files, own := map[string][]byte{}, new(modfile.File)
	err := own.AddModuleStmt(path)
	if o.checkout == "" {
		own.AddNewRequire(recount, o.version, false)
	} else if err == nil {
		if err = o.adopt(own); err == nil {
			files["go.sum"], err = os.ReadFile(filepath.Join(o.checkout, "go.sum"))
		}
	}
	if err != nil {
		return nil, err
	}
	own.Cleanup()
	files["go.mod"], err = own.Format()
	return files, err
}

func (o origin) adopt(own *modfile.File) error {
	name := filepath.Join(o.checkout, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	theirs, err := modfile.Parse(name, text, nil)
	if err != nil {
		return err
	}
	if theirs.Go != nil {
		err = own.AddGoStmt(theirs.Go.Version)
	}
	required := []*modfile.Require{{Mod: module.Version{Path: recount, Version: "v0.0.0"}}}
	for _, r := range theirs.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	own.SetRequireSeparateIndirect(required)
	return errors.Join(err, own.AddReplace(recount, "", o.checkout, ""))
}
