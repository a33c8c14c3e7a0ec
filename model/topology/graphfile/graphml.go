package graphfile

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

type graphMLFile struct {
	XMLName xml.Name       `xml:"graphml"`
	Keys    graphMLKeys    `xml:"key"`
	Graphs  []graphMLGraph `xml:"graph"`
}

type graphMLKeys []struct {
	ID      string `xml:"id,attr"`
	For     string `xml:"for,attr"`
	Name    string `xml:"attr.name,attr"`
	Default string `xml:"default"`
}

type graphMLGraph struct {
	EdgeDefault string `xml:"edgedefault,attr"`
	Nodes       []struct {
		ID     string        `xml:"id,attr"`
		Data   []graphMLData `xml:"data"`
		Nested *struct{}     `xml:"graph"`
	} `xml:"node"`
	Edges     []graphMLEdge `xml:"edge"`
	Hyperedge *struct{}     `xml:"hyperedge"`
}

type graphMLEdge struct {
	Source   string        `xml:"source,attr"`
	Target   string        `xml:"target,attr"`
	Directed *bool         `xml:"directed,attr"`
	Data     []graphMLData `xml:"data"`
}

type graphMLData struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
	Drawn string `xml:"ShapeNode>NodeLabel"` // Where yEd keeps a label.
}

func readGraphML(text string, into *collector) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = declaredEncoding
	for { // Once, unless several documents were joined into one stream.
		var file graphMLFile
		if err := decoder.Decode(&file); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("not valid GraphML: %w", err)
		}
		for _, graph := range file.Graphs {
			if err := graph.addTo(into, file.Keys); err != nil {
				return err
			}
		}
	}
}

func declaredEncoding(name string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf-16") {
		return input, nil // Already decoded, by its byte-order mark.
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(input), nil
}

// reader returns a function that finds the named attribute among the data of a node or an edge.
func (keys graphMLKeys) reader(element, name string) func([]graphMLData) string {
	ids, fallback := map[string]bool{name: true}, ""
	for _, key := range keys {
		applies := key.For == element || key.For == "all" || key.For == ""
		ids[key.ID] = applies && (strings.EqualFold(key.Name, name) || key.Name == "" && key.ID == name)
		if ids[key.ID] && key.Default != "" {
			fallback = key.Default
		}
	}
	return func(data []graphMLData) string {
		if i := slices.IndexFunc(data, func(datum graphMLData) bool { return ids[datum.Key] }); i >= 0 {
			return strings.TrimSpace(data[i].Value)
		}
		return strings.TrimSpace(fallback)
	}
}

func (g graphMLGraph) isArc(edge graphMLEdge) bool {
	if edge.Directed != nil {
		return *edge.Directed
	}
	return g.EdgeDefault == "directed"
}

func (g graphMLGraph) addTo(into *collector, keys graphMLKeys) error {
	if g.Hyperedge != nil {
		return errors.New("hyperedges are not supported")
	}
	if !slices.Contains([]string{"", "directed", "undirected"}, g.EdgeDefault) {
		return fmt.Errorf("edgedefault is %q, not directed or undirected", g.EdgeDefault)
	}
	d := &draft{directed: slices.ContainsFunc(g.Edges, g.isArc)}
	if err := g.declareNodes(d, keys); err != nil {
		return err
	}
	readers := map[string]func([]graphMLData) string{"": func([]graphMLData) string { return "" }}
	for _, name := range weightNames {
		readers[name] = keys.reader("edge", name)
	}
	name := weightName(g.Edges, func(edge graphMLEdge, name string) string { return readers[name](edge.Data) })
	into.noteWeights(name)
	for _, edge := range g.Edges {
		weight := readers[name](edge.Data)
		err := d.join(edge.Source, edge.Target, weight)
		if err == nil && d.directed && !g.isArc(edge) {
			err = d.join(edge.Target, edge.Source, weight)
		}
		if err != nil {
			return err
		}
	}
	return into.add(d)
}

func (g graphMLGraph) declareNodes(d *draft, keys graphMLKeys) error {
	label, name := keys.reader("node", "label"), keys.reader("node", "name")
	for _, node := range g.Nodes {
		if node.Nested != nil {
			return fmt.Errorf("node %q holds a nested graph, which is not supported: ungroup its nodes", node.ID)
		}
		text := cmp.Or(label(node.Data), name(node.Data))
		for _, datum := range node.Data {
			text = cmp.Or(text, datum.Drawn)
		}
		if err := d.declare(node.ID, text); err != nil {
			return err
		}
	}
	return nil
}
