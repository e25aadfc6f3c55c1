CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    placed_on TEXT NOT NULL, -- YYYY-MM-DD
    total_cents INTEGER NOT NULL
);

CREATE INDEX orders_by_date ON orders (placed_on, id);
