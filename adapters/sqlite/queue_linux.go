package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// The bytes of the log file, which SQLite itself never locks, that stand for the head of the queue and the turn.
const headByte, turnByte = 0, 1

// queue waits until the writers of other processes that came earlier are done. SQLite's own lock keeps writers
// apart, but is taken by polling, so a busy process could starve the rest. Here a writer must stand at the head
// of the queue to wait for the turn, so the one who has just had it cannot take it straight back.
// Where these locks cannot be had, polling is what is left.
func queue(ctx context.Context, log string) (func(), error) {
	file, err := os.OpenFile(log, os.O_WRONLY, 0)
	if err != nil {
		return func() {}, nil
	}
	set := func(command int, kind int16, start, length int64) error {
		for {
			err := unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: kind, Start: start, Len: length})
			if !errors.Is(err, unix.EINTR) {
				return err
			}
		}
	}
	leave := func() {
		_ = set(unix.F_OFD_SETLK, unix.F_UNLCK, headByte, 2) // a child that is being started shares the descriptor
		_ = file.Close()
	}
	if set(unix.F_OFD_SETLK, unix.F_WRLCK, headByte, 2) != nil {
		arrived := make(chan struct{})
		go func() {
			_ = set(unix.F_OFD_SETLKW, unix.F_WRLCK, headByte, 1)
			_ = set(unix.F_OFD_SETLKW, unix.F_WRLCK, turnByte, 1)
			select {
			case arrived <- struct{}{}:
			case <-ctx.Done():
				leave()
			}
		}()
		select {
		case <-arrived:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for another writer: %w", ctx.Err())
		}
	}
	_ = set(unix.F_OFD_SETLK, unix.F_UNLCK, headByte, 1)
	return leave, nil
}
