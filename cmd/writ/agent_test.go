package main

import (
	"net"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// agent KEY… starts an ssh-agent that holds those key files, for the rest of the script.
func startAgent(ts *testscript.TestScript, _ bool, names []string) {
	keyring := agent.NewKeyring()
	for _, name := range names {
		key, err := ssh.ParseRawPrivateKey([]byte(ts.ReadFile(name)))
		ts.Check(err)
		ts.Check(keyring.Add(agent.AddedKey{PrivateKey: key}))
	}
	folder, err := os.MkdirTemp("", "agent") // a socket's path must be short
	ts.Check(err)
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	ts.Check(err)
	ts.Defer(func() { _, _ = listener.Close(), os.RemoveAll(folder) })
	ts.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keyring, conn) // it ends when the command does
			_ = conn.Close()
		}
	}()
}
