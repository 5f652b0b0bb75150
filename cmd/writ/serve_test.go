package main

import (
	"bufio"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// A serving is a `writ serve` process.
type serving struct {
	*exec.Cmd
	url string
	log *bytes.Buffer
}

// serve starts a server on a free port, and waits until it listens.
func (f folder) serve(args ...string) (*serving, error) {
	cmd, _, log := f.command("", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Stdout = nil
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	s := &serving{Cmd: cmd, log: log}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%w: %s", cmd.Wait(), log)
	}
	_, s.url, _ = strings.Cut(strings.TrimSpace(line), " at ")
	f.t.Cleanup(s.kill)
	return s, nil
}

func (s *serving) kill() {
	_ = s.Process.Kill() // it may have ended
	_ = s.Wait()
}

// runShared runs the scripts of testdata/shared on new stores, directly and through a server.
func runShared(t *testing.T, newStore func(dir, name string) string) {
	for name, throughServer := range map[string]bool{"directly": false, "through a server": true} {
		params := scriptParams("testdata/shared")
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("WRIT_STORE", newStore(env.WorkDir, "journal"))
			env.Setenv("SPARE", newStore(env.WorkDir, "spare"))
			return setup(env)
		}
		params.Condition = func(string) (bool, error) { return throughServer, nil }
		params.Cmds["share"] = func(ts *testscript.TestScript, _ bool, via []string) {
			ts.Check(ts.Exec("writ", "token", "create", "team", "--via", append(via, "hooks")[0]))
			ts.Setenv("WRIT_TOKEN", strings.TrimSpace(ts.ReadFile("stdout")))
			if throughServer {
				server, err := folder{t, ts.MkAbs(".")}.serve("--store", ts.Getenv("WRIT_STORE"))
				ts.Check(err)
				ts.Defer(server.kill)
				ts.Setenv("WRIT_STORE", server.url)
			}
		}
		t.Run(name, func(t *testing.T) { testscript.Run(t, params) })
	}
}

func TestCommandsOnASharedFile(t *testing.T) {
	t.Parallel()
	runShared(t, func(dir, name string) string { return filepath.Join(dir, ".writ", name+".db") })
}

func TestServeTakesTLSAndEndsCleanly(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE and SIGTERM are as on Linux")
	}
	f := newFolder(t)
	if code, output := f.run("", "serve", "--listen", "writ.invalid:0"); code != 2 || !strings.Contains(output, "in the clear") {
		t.Fatalf("exit %d: %s", code, output)
	}
	kt.Must(t, f.writeCertificate())
	token := f.token("ann")
	server, err := f.serve("--tls-cert", "crt", "--tls-key", "key")
	kt.Must(t, err)
	for _, c := range [][2]string{{"SSL_CERT_FILE=", "cannot be reached"}, {"SSL_CERT_FILE=crt", "journaled as entry 4"}} {
		cmd, stdout, stderr := f.command(row("t", "create", "ann"), "append", "--store", server.url, "-")
		cmd.Env = append(cmd.Env, c[0], "WRIT_TOKEN="+token)
		_ = cmd.Run()
		if !strings.Contains(stdout.String()+stderr.String(), c[1]) {
			t.Fatalf("with %s: %s%s", c[0], stdout, stderr)
		}
	}
	kt.Must(t, server.Process.Signal(syscall.SIGTERM))
	if err := server.Wait(); err != nil || strings.Contains(server.log.String(), token) {
		t.Fatalf("%v: %s", err, server.log)
	}
}

func (f folder) token(name string, args ...string) string {
	token, _, _ := strings.Cut(f.must(append([]string{"token", "create", name}, args...)...), "\n")
	return token
}

// writeCertificate makes the files crt and key, for 127.0.0.1.
func (f folder) writeCertificate() error {
	source := httptest.NewTLSServer(nil)
	source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	for name, block := range map[string]*pem.Block{"crt": {Type: "CERTIFICATE", Bytes: source.Certificate().Raw}, "key": {Type: "PRIVATE KEY", Bytes: key}} {
		err = errors.Join(err, os.WriteFile(filepath.Join(f.dir, name), pem.EncodeToMemory(block), 0o600))
	}
	return err
}
