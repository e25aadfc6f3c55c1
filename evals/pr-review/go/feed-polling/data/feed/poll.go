package feed

import (
	"context"
	"log"
	"net/http"
	"time"
)

func Poll(ctx context.Context, client *http.Client, url string, handle func([]Item)) {
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if items, err := Fetch(ctx, client, url); err != nil {
				log.Print(err)
			} else {
				handle(items)
			}
		}
	}
}
