// Package rapidenv keeps the RAPID_ environment variables from rapid in a program that is not a test.
//
// Rapid reads them while it initialises, and panics on a malformed one, which would stop every command of a program
// that only links the sampler. Go initialises packages in the order of their import paths, as far as their imports
// allow. This one sorts before rapid and imports nothing that rapid does not, so it runs first.
package rapidenv

import (
	"os"
	"strings"
	"testing"
)

var hidden = hide()

func hide() map[string]string {
	variables := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "RAPID_") && !testing.Testing() && os.Unsetenv(name) == nil {
			variables[name] = value
		}
	}
	return variables
}

// Restore puts the variables back, for the rest of the program and its children. Call it once rapid is initialised.
func Restore() {
	for name, value := range hidden {
		_ = os.Setenv(name, value) // It was a valid variable a moment ago.
	}
}
