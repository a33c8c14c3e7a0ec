package dijkstraring

func impatientRoot(own, before State, k int) int {
	if own.Root {
		return (own.Value + 1) % k
	}
	return dijkstra(own, before, k)
}
