package graphfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/recount-checker/recount/model/topology"
)

// maxDepth limits the nesting of subgraphs and lists.
const maxDepth = 100

var errTooDeep = fmt.Errorf("brackets are nested more than %d deep", maxDepth)

func readDOT(text string, into *collector) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	// The parser recurses over subgraphs, and a stack overflow cannot be recovered from.
	if most := 100_000; strings.Count(text, "{") > most {
		return fmt.Errorf("the file is beyond the limit of %d graphs and subgraphs", most)
	}
	file, err := dot.ParseString(text + "\n")
	if err != nil {
		return fmt.Errorf("not valid DOT: %.300s", oneLine(err.Error()))
	}
	for _, graph := range file.Graphs {
		walk := dotWalk{draft: draft{directed: graph.Directed}, named: map[string][]int{}}
		if _, err := walk.statements(graph.Stmts, dotWeights{}, 0); err != nil {
			return err
		}
		walk.chooseWeights(into)
		if err := into.add(&walk.draft); err != nil {
			return err
		}
	}
	return nil
}

// dotWeights holds the attributes of an edge that could be its weight, in the order of dotWeightNames.
type dotWeights [4]string

var dotWeightNames = dotWeights{"weight", "cost", "distance", "label"}

func (w dotWeights) with(attributes []*ast.Attr) dotWeights {
	for _, attribute := range attributes {
		if i := slices.Index(dotWeightNames[:], strings.ToLower(unquote(attribute.Key))); i >= 0 {
			w[i] = strings.TrimSpace(unquote(attribute.Val))
		}
	}
	return w
}

func unquote(id string) string {
	if len(id) < 2 || id[0] != '"' {
		return id
	}
	return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
}

type dotWalk struct {
	draft
	weights []*dotWeights    // By edge.
	named   map[string][]int // The nodes of each named subgraph, which a file can open again.
}

// statements walks a graph or subgraph, and returns the nodes that it mentions.
func (w *dotWalk) statements(statements []ast.Stmt, defaults dotWeights, depth int) ([]int, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	var mentioned []int
	for _, statement := range statements {
		var nodes []int
		var err error
		switch s := statement.(type) {
		case *ast.NodeStmt:
			nodes = []int{w.labelled(s)}
		case *ast.AttrStmt:
			if s.Kind == ast.EdgeKind {
				defaults = defaults.with(s.Attrs)
			}
		case *ast.Subgraph:
			nodes, err = w.vertex(s, defaults, depth)
		case *ast.EdgeStmt:
			nodes, err = w.chain(s, defaults, depth)
		}
		if err != nil {
			return nil, err
		}
		mentioned = append(mentioned, nodes...)
	}
	return mentioned, nil
}

func (w *dotWalk) labelled(statement *ast.NodeStmt) int {
	node := w.node(unquote(statement.Node.ID))
	for _, attribute := range statement.Attrs {
		// A label with escapes, record fields or HTML is a drawing, not a name.
		if label := unquote(attribute.Val); unquote(attribute.Key) == "label" && !strings.ContainsAny(label, `\<|`) {
			w.labels[node] = label
		}
	}
	return node
}

// vertex returns the nodes at one end of an edge.
func (w *dotWalk) vertex(vertex ast.Vertex, defaults dotWeights, depth int) (nodes []int, err error) {
	switch v := vertex.(type) {
	case *ast.Node:
		nodes = []int{w.node(unquote(v.ID))}
	case *ast.Subgraph:
		nodes, err = w.statements(v.Stmts, defaults, depth+1)
		nodes = append(nodes, w.named[unquote(v.ID)]...)
		slices.Sort(nodes)
		if nodes = slices.Compact(nodes); v.ID != "" {
			w.named[unquote(v.ID)] = nodes
		}
	}
	return nodes, err
}

func (w *dotWalk) chain(statement *ast.EdgeStmt, defaults dotWeights, depth int) ([]int, error) {
	tails, err := w.vertex(statement.From, defaults, depth)
	if err != nil {
		return nil, err
	}
	mentioned, weights := slices.Clone(tails), defaults.with(statement.Attrs)
	for step := statement.To; step != nil; step = step.To {
		heads, err := w.vertex(step.Vertex, defaults, depth)
		if err != nil {
			return nil, err
		}
		if step.Directed != w.directed {
			return nil, fmt.Errorf("not valid DOT: a graph's edges are -- and a digraph's are ->, unlike %.60q",
				statement)
		}
		if len(w.edges)+len(tails)*len(heads) > topology.MaxLinks {
			return nil, errTooLarge
		}
		for _, from := range tails {
			for _, to := range heads {
				w.edges, w.weights = append(w.edges, draftEdge{from: from, to: to}), append(w.weights, &weights)
			}
		}
		mentioned, tails = append(mentioned, heads...), heads
	}
	return mentioned, nil
}

// chooseWeights takes the first attribute that every edge has. To Graphviz a weight is a hint for the layout, so one on
// only some of the edges yields to a later attribute, and need not be a valid weight.
func (w *dotWalk) chooseWeights(into *collector) {
	missing := ""
	for i, name := range dotWeightNames {
		has := func(edge int) bool {
			return w.weights[edge][i] != "" && (name != "label" || isNumber(w.weights[edge][i]))
		}
		if w.findMissing(strings.Replace(name, "label", "weight in its label", 1), has) && w.missing == "" {
			for edge, weights := range w.weights {
				w.edges[edge].weight = weights[i]
			}
			into.noteWeights(name)
			return
		}
		missing = cmp.Or(missing, w.missing)
	}
	w.missing = missing
}
