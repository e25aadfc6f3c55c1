package settings

import (
	"context"
	"database/sql"
	"fmt"
)

type Store struct{ DB *sql.DB }

func (s Store) Load(ctx context.Context, userID int64, key string) (string, error) {
	const query = `SELECT value FROM settings WHERE user_id = $1 AND key = $2`
	var value string
	if err := s.DB.QueryRowContext(ctx, query, userID, key).Scan(&value); err != nil {
		return "", fmt.Errorf("load %s of user %d: %w", key, userID, err)
	}
	return value, nil
}

func (s Store) Save(ctx context.Context, userID int64, key, value string) error {
	const query = `INSERT INTO settings (user_id, key, value) VALUES ($1, $2, $3)
		ON CONFLICT (user_id, key) DO UPDATE SET value = excluded.value`
	if _, err := s.DB.ExecContext(ctx, query, userID, key, value); err != nil {
		return fmt.Errorf("save %s of user %d: %w", key, userID, err)
	}
	return nil
}
