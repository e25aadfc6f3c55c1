package mirror

import (
	"context"
	"errors"
)

// Mirror is safe for concurrent use, and returns once its context is done.
type Mirror interface {
	Checksum(ctx context.Context, pkg string) (string, error)
}

var ErrUnavailable = errors.New("no mirror answered")

type answer struct {
	sum string
	err error
}

func Lookup(ctx context.Context, mirrors []Mirror, pkg string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	answers := make(chan answer)
	for _, m := range mirrors {
		go func(m Mirror) {
			sum, err := m.Checksum(ctx, pkg)
			answers <- answer{sum, err}
		}(m)
	}

	errs := []error{ErrUnavailable}
	for range mirrors {
		a := <-answers
		if a.err == nil {
			return a.sum, nil
		}
		errs = append(errs, a.err)
	}
	return "", errors.Join(errs...)
}
