package graphfile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/recount-checker/recount/model/topology/graphfile"
)

func ExampleRead() {
	const roads = "from,to,cost\nLeeds,York,24\nYork,Hull,38\nHull,York,41\n"
	file, err := graphfile.Read(strings.NewReader(roads), "roads.csv", graphfile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Networks[0].Layout().Names)
	fmt.Println(strings.Join(file.Notes, "\n"))
	// Output:
	// [Leeds York Hull]
	// roads.csv: took the weights from "cost"
	// roads.csv: merged 1 parallel edge, keeping the lightest
}
