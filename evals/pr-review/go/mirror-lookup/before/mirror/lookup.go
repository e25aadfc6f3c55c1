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

func Lookup(ctx context.Context, mirrors []Mirror, pkg string) (string, error) {
	errs := []error{ErrUnavailable}
	for _, m := range mirrors {
		sum, err := m.Checksum(ctx, pkg)
		if err == nil {
			return sum, nil
		}
		errs = append(errs, err)
	}
	return "", errors.Join(errs...)
}
