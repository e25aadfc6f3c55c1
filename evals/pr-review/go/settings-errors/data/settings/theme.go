package settings

import (
	"context"
	"database/sql"
)

const defaultTheme = "light"

func Theme(ctx context.Context, s Store, userID int64) (string, error) {
	theme, err := s.Load(ctx, userID, "theme")
	if err == sql.ErrNoRows {
		return defaultTheme, nil
	}
	return theme, err
}
