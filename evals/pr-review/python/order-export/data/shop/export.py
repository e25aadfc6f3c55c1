import csv

COLUMNS = ("id", "placed_on", "total_cents")
PAGE_SIZE = 500


def _orders(db, year):
    after = f"{year - 1}-12-31"
    while True:
        rows = db.execute(
            "SELECT id, placed_on, total_cents FROM orders"
            " WHERE placed_on > ? AND placed_on <= ?"
            " ORDER BY placed_on, id LIMIT ?",
            (after, f"{year}-12-31", PAGE_SIZE),
        ).fetchall()
        yield from rows
        if len(rows) < PAGE_SIZE:
            return
        after = rows[-1][1]


def export_year(db, year, out):
    """Write the year's orders to `out` as CSV, oldest first."""
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    writer.writerows(_orders(db, year))
