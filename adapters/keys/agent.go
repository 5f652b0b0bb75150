package keys

import (
	"bytes"
	"cmp"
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

// InAgent lists ssh-agent's keys. They keep their connection open.
func InAgent() ([]ssh.Signer, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, errors.New("no ssh-agent is running (SSH_AUTH_SOCK is not set); start one and add the key with ssh-add")
	}
	conn, err := net.DialTimeout("unix", socket, listPatience)
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not answer (%w); start one and add the key with ssh-add", err)
	}
	signers, err := list(conn)
	if err != nil {
		_ = conn.Close()
	}
	return signers, err
}

func list(conn net.Conn) ([]ssh.Signer, error) {
	if err := conn.SetDeadline(time.Now().Add(listPatience)); err != nil {
		return nil, err
	}
	signers, err := agent.NewClient(conn).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not list its keys (%w); check it with `ssh-add -l`", err)
	}
	return signers, conn.SetDeadline(time.Time{})
}

func heldByAgent(public ssh.PublicKey) (ssh.Signer, error) {
	signers, err := InAgent()
	for _, signer := range signers {
		if bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return signer, err
		}
	}
	return nil, cmp.Or(err, errors.New("ssh-agent does not hold the key; add it with ssh-add"))
}
