package counterexamples

// Graph is every state that one instance can reach, with the transitions between them.
type Graph struct {
	// Header gives the algorithm, the instance and the setting. It has no steps.
	Header Trace
	// States are in breadth-first order.
	States []GraphState
	Edges  []GraphEdge
	_      struct{}
}

// GraphState is a state, with what is special about it.
type GraphState struct {
	State State
	// Start says that a run can begin here, End that one can stop here, and Cut that a step from here leaves the
	// model's bounds.
	Start, End, Cut bool
	// Violates names the invariants and end conditions that fail here.
	Violates []string
	_        struct{}
}

// GraphEdge is a transition between two of a Graph's states, which it names by index.
type GraphEdge struct {
	From, To int
	Action   Action
	Coins    []int
	// Violates names the properties of a single step that it breaks.
	Violates []string
	_        struct{}
}
