//go:build unix

package fleet

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Tether runs a program for runGroup, whose pipes it has as the files 3 and 4, and ends all that the program leaves
// behind. It stops the program when a byte comes on the first pipe, or when that closes because runGroup's process has died.
// A loose program outlives that process, and its children outlive it if it ends well.
func Tether(argv []string, isLoose bool) error {
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	lifeline, report := os.NewFile(3, "lifeline"), os.NewFile(4, "report")
	if info, err := lifeline.Stat(); err != nil || info.Mode().Type() != os.ModeNamedPipe || syscall.Getpgrp() != os.Getpid() {
		return errors.New("only the fleet starts a tether")
	}
	// What is sent to the group is meant for the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	files := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	if isLoose {
		files = append(files, os.Stdout) // this copy keeps the log's lock when the agent sends its output elsewhere
	}
	var program *os.Process
	err := adoptOrphans()
	if err == nil {
		program, err = os.StartProcess(argv[0], argv, &os.ProcAttr{Files: files})
	}
	if err != nil {
		return json.NewEncoder(report).Encode(ending{Problem: err.Error()})
	}
	stop, ended := make(chan struct{}), make(chan ending, 1)
	go func() {
		if _, err := lifeline.Read(make([]byte, 1)); err != io.EOF || !isLoose {
			close(stop)
		}
	}()
	go func() { ended <- await(program.Pid) }()
	var end ending
	select {
	case end = <-ended:
		if isLoose && end.Status == 0 && end.Problem == "" {
			return json.NewEncoder(report).Encode(end)
		}
	case <-stop:
		_ = syscall.Kill(0, syscall.SIGTERM) // the group has this process in it
		time.AfterFunc(grace, func() { _ = program.Kill() })
		end = <-ended
	}
	endOrphans()
	_ = json.NewEncoder(report).Encode(end) // its reader may have died
	return syscall.Kill(0, syscall.SIGKILL)
}

// await also collects the orphans that end meanwhile.
func await(program int) ending {
	for {
		var status syscall.WaitStatus
		switch id, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return ending{Problem: err.Error()}
		case id != program:
		case status.Signaled():
			return ending{Status: 128 + int64(status.Signal()), Signal: status.Signal().String()}
		default:
			return ending{Status: int64(status.ExitStatus())}
		}
	}
}
