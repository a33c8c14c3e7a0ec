package impossible

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model"
)

// Network describes one network with its port numbering.
type Network struct {
	// Nodes holds the names from a file, or else the positions.
	Nodes []string `json:"nodes"`
	// Ports gives for each node, by outgoing port, the position that the port leads to.
	Ports [][]int `json:"ports"`
	_     struct{}
}

func describe(net *model.Network) Network {
	described := Network{Nodes: make([]string, net.Size()), Ports: make([][]int, net.Size())}
	for node := range net.Size() {
		described.Nodes[node], described.Ports[node] = strconv.Itoa(node), []int{}
		for _, link := range net.Out(node) {
			described.Ports[node] = append(described.Ports[node], net.Link(link).To)
		}
	}
	copy(described.Nodes, net.Layout().Names)
	return described
}

// String lists each node's neighbours in the order of its ports.
func (n Network) String() string {
	return abridge(n.Ports, "  ", func(node int) string { return n.Nodes[node] + "→" + n.list(n.Ports[node]) })
}

func (n Network) list(nodes []int) string {
	return "{" + abridge(nodes, ", ", func(i int) string { return n.Nodes[nodes[i]] }) + "}"
}

// abridge joins the text of the first few items.
func abridge[T any](items []T, separator string, text func(index int) string) string {
	const most = 16
	var parts []string
	for i := range min(len(items), most) {
		parts = append(parts, text(i))
	}
	if len(items) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(parts, separator)
}
