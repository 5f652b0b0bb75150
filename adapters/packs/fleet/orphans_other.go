//go:build unix && !linux

package fleet

// Here a process cannot adopt orphans, so only a program's process group is ended.
func adoptOrphans() error { return nil }
func endOrphans()         {}
