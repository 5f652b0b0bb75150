package keys

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// Generate makes an Ed25519 key at path, its public half at path.pub, and their folder.
// If either file exists, it changes nothing and the error wraps fs.ErrExist.
func Generate(path string) (ssh.Signer, error) {
	signer, err := generate(path)
	if err != nil {
		return nil, fmt.Errorf("making a key: %w", err)
	}
	return signer, nil
}

func generate(path string) (ssh.Signer, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := writeNew(path, pem.EncodeToMemory(block)); err != nil {
		return nil, err
	}
	if err := writeNew(path+".pub", ssh.MarshalAuthorizedKey(signer.PublicKey())); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close() // not every file system can sync a folder
	}
	return signer, nil
}

func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
