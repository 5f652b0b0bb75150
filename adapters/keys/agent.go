package keys

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// listPatience bounds the wait for the list of keys. Signing has no bound, as it may wait for a touch.
const listPatience = 10 * time.Second

// FromAgent gives the first of ssh-agent's keys that is wanted. The signer keeps its connection open.
func FromAgent(wanted func(ssh.PublicKey) bool) (ssh.Signer, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, errors.New("no ssh-agent is running (SSH_AUTH_SOCK is not set); start one and add the key with ssh-add")
	}
	conn, err := net.DialTimeout("unix", socket, listPatience)
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not answer (%w); start one and add the key with ssh-add", err)
	}
	signer, err := firstWanted(conn, wanted)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return signer, nil
}

func firstWanted(conn net.Conn, wanted func(ssh.PublicKey) bool) (ssh.Signer, error) {
	if err := conn.SetDeadline(time.Now().Add(listPatience)); err != nil {
		return nil, err
	}
	signers, err := agent.NewClient(conn).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not list its keys (%w); check it with `ssh-add -l`", err)
	}
	for _, signer := range signers {
		if wanted(signer.PublicKey()) {
			return signer, conn.SetDeadline(time.Time{})
		}
	}
	return nil, errors.New("ssh-agent does not hold the key; add it with ssh-add")
}

func heldByAgent(public ssh.PublicKey) (ssh.Signer, error) {
	return FromAgent(func(held ssh.PublicKey) bool { return bytes.Equal(held.Marshal(), public.Marshal()) })
}
