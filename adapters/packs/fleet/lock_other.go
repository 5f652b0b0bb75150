//go:build !unix

package fleet

import (
	"errors"
	"os"
	"os/exec"
)

func tryLock(*os.File, bool) (bool, error) {
	return false, errors.New("a loop can start agents on Unix only")
}

func detach(*exec.Cmd) {}

// A process that has ended needs no signal.
func kill(process *os.Process) { _ = process.Kill() }

// Tether needs Unix.
func Tether([]string, bool) error { return errors.ErrUnsupported }
