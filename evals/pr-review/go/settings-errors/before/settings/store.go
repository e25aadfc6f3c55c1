package settings

import (
	"context"
	"database/sql"
)

type Store struct{ DB *sql.DB }

func (s Store) Load(ctx context.Context, userID int64, key string) (string, error) {
	const query = `SELECT value FROM settings WHERE user_id = $1 AND key = $2`
	var value string
	err := s.DB.QueryRowContext(ctx, query, userID, key).Scan(&value)
	return value, err
}

func (s Store) Save(ctx context.Context, userID int64, key, value string) error {
	const query = `INSERT INTO settings (user_id, key, value) VALUES ($1, $2, $3)
		ON CONFLICT (user_id, key) DO UPDATE SET value = excluded.value`
	_, err := s.DB.ExecContext(ctx, query, userID, key, value)
	return err
}
