package graphfile

import (
	"errors"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/encoding/digraph6"
	"gonum.org/v1/gonum/graph/encoding/graph6"

	"github.com/recount-checker/recount/model/topology"
)

var errSparse6 = errors.New("sparse6 is not read: convert it to graph6 with nauty's copyg -g")

func readGraph6(text string, into *collector) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = withoutHeader(line)
		if line == "" || line[0] == '#' {
			continue
		}
		d, err := decodeGraph6(line)
		if err == nil {
			err = into.add(d)
		}
		if err != nil {
			return atLine(number, err)
		}
	}
	return nil
}

func withoutHeader(line string) string {
	line = strings.TrimSpace(line)
	for _, header := range []string{">>graph6<<", ">>digraph6<<", ">>sparse6<<"} {
		line = strings.TrimPrefix(line, header)
	}
	return line
}

// isGraph6 tells the first line of such a file from a word that heads an edge list.
func isGraph6(line string) bool {
	line = withoutHeader(line)
	return line == "" || line[0] == ':' || graph6Size(line) > 0
}

// graph6Size returns the number of nodes, or 0 if the line is not valid.
func graph6Size(line string) int {
	if strings.HasPrefix(strings.TrimPrefix(line, "&"), "~~") {
		return 0 // More than 258,047 nodes, which no file within the limit can hold.
	}
	if line[0] == '&' {
		return digraph6.Graph(line).Nodes().Len()
	}
	return graph6.Graph(line).Nodes().Len()
}

// decodeGraph6 reads the matrix's bits itself, because the library validates the whole line again for each pair of
// nodes that it is asked about.
func decodeGraph6(line string) (*draft, error) {
	if line[0] == ':' {
		return nil, errSparse6
	}
	n := graph6Size(line)
	if n == 0 {
		return nil, fmt.Errorf("%.40q is not a graph6 or digraph6 graph with at least one node", line)
	}
	d := &draft{directed: line[0] == '&', unnamed: n}
	cells := n * (n - 1) / 2
	if d.directed {
		cells = n * n
	}
	matrix, cell := line[len(line)-(cells+5)/6:], 0
	for from := range n {
		for to := 0; to < from || d.directed && to < n; to++ {
			if (matrix[cell/6]-'?')>>(5-cell%6)&1 == 1 {
				d.edges = append(d.edges, draftEdge{from: from, to: to})
			}
			cell++
		}
		if len(d.edges) > topology.MaxLinks {
			return nil, errTooLarge
		}
	}
	return d, nil
}
