//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const module = "github.com/recount-checker/recount"

// buildPrograms builds recount and, if there are any, the users' models.
func (b *bench) buildPrograms() error {
	root, err := tool("", "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return err
	}
	b.checkout = strings.TrimSpace(string(root))
	if b.usersSource != "" {
		if b.users, err = b.buildUsers(); err != nil {
			return fmt.Errorf("-workloads %s: %w", b.usersSource, err)
		}
	}
	b.recount, err = b.buildMain(filepath.Join(b.checkout, "cmd/recount"))
	return err
}

// buildMain builds a folder's main package, within whichever module holds it, and returns the program.
func (b *bench) buildMain(dir string) (string, error) {
	program := filepath.Join(b.work, "bin", filepath.Base(dir))
	_, err := tool(dir, "go", "build", "-o", program, ".")
	return program, err
}

// buildUsers makes a copy of the users' models into a module that depends on this checkout.
func (b *bench) buildUsers() (string, error) {
	dir := filepath.Join(b.work, "workloads")
	if err := os.CopyFS(dir, os.DirFS(b.usersSource)); err != nil {
		return "", err
	}
	for _, step := range [][]string{{"init", "workloads"}, {"edit", "-replace", module + "=" + b.checkout}, {"tidy"}} {
		if _, err := tool(dir, append([]string{"go", "mod"}, step...)...); err != nil {
			return "", err
		}
	}
	return b.buildMain(dir)
}

// hasUsers says whether the users' models were built, and if not, prints what is left out.
func (b *bench) hasUsers(rows string) bool {
	if b.users == "" {
		fmt.Printf("\nSkipped, for want of -workloads: %s.\n", rows)
	}
	return b.users != ""
}
