//go:build !linux

package sqlite

import "context"

// queue leaves writers to poll for SQLite's own lock.
func queue(context.Context, string) (leave func(), err error) { return func() {}, nil }
