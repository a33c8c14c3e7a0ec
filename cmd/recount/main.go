// Recount is a model checker for distributed algorithms. Run it without arguments for a list of commands.
package main

import (
	"github.com/recount-checker/recount/algorithms/catalog"
	"github.com/recount-checker/recount/cmd/cli"
)

func main() { cli.Main(catalog.All()...) }
