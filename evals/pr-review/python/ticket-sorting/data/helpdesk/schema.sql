CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    team_id INTEGER NOT NULL,
    subject TEXT NOT NULL,
    priority INTEGER NOT NULL,
    created_at TEXT NOT NULL
);
