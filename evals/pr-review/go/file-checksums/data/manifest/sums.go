package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"sync"
)

const maxOpen = 8

// Sums returns the SHA-256 of each file, in the order given.
func Sums(paths []string) ([]string, error) {
	sums := make([]string, len(paths))
	errs := make([]error, len(paths))
	slots := make(chan struct{}, maxOpen)
	var wg sync.WaitGroup
	for i, path := range paths {
		slots <- struct{}{}
		wg.Add(1)
		go func(i int, path string) {
			defer wg.Done()
			defer func() { <-slots }()
			sums[i], errs[i] = sum(path)
		}(i, path)
	}
	wg.Wait()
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
