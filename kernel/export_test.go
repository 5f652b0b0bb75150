package kernel

// LimitCache makes new sessions write out and drop their cache at this weight, until undo is called.
func LimitCache(weight int) (undo func()) {
	usual := cacheLimit
	cacheLimit = weight
	return func() { cacheLimit = usual }
}
