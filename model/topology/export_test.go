package topology

var (
	Adapt          = Class.adapt
	FirstPlacement = UIDs.first
)
