package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

const maxBytes = 1 << 20

type Item struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

func Fetch(ctx context.Context, client *http.Client, url string) ([]Item, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	var items []Item
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxBytes)).Decode(&items); err != nil {
		return nil, fmt.Errorf("decode feed: %w", err)
	}
	return items, nil
}
