package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
)

// Sums returns the SHA-256 of each file, in the order given.
func Sums(paths []string) ([]string, error) {
	sums := make([]string, len(paths))
	errs := make([]error, len(paths))
	for i, path := range paths {
		sums[i], errs[i] = sum(path)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return sums, nil
}

func sum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
