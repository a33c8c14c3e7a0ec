// Package explorer finds out whether an algorithm's properties hold.
package explorer

// Part is what one shard contributes to a merge.
type Part struct{}
