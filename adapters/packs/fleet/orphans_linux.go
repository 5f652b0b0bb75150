package fleet

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of each descendant that loses its own, whatever its session.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// endOrphans kills this process's children, and then theirs as they fall to it. A child's id cannot be reused until it is waited for.
func endOrphans() {
	own := strconv.Itoa(os.Getpid())
	for hasKilled := true; hasKilled; {
		hasKilled = false
		processes, _ := os.ReadDir("/proc") // without it, the group is still ended
		for _, process := range processes {
			id, _ := strconv.Atoi(process.Name())
			status, _ := os.ReadFile("/proc/" + process.Name() + "/status")
			if id > 0 && strings.Contains(string(status), "\nPPid:\t"+own+"\n") && syscall.Kill(id, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(id, nil, 0, nil) // if this is interrupted, the next round finds it again
				hasKilled = true
			}
		}
	}
}
