import csv

COLUMNS = ("id", "placed_on", "total_cents")


def export_year(db, year, out):
    """Write the year's orders to `out` as CSV, oldest first."""
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    rows = db.execute(
        "SELECT id, placed_on, total_cents FROM orders"
        " WHERE placed_on BETWEEN ? AND ? ORDER BY placed_on, id",
        (f"{year}-01-01", f"{year}-12-31"),
    ).fetchall()
    writer.writerows(rows)
