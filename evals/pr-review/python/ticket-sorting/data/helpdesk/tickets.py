PAGE_SIZE = 50
SORT_COLUMNS = {"created": "created_at", "priority": "priority", "subject": "subject"}


class BadRequest(Exception):
    pass


def _order_by(sort):
    column = SORT_COLUMNS.get(sort.removeprefix("-"))
    if column is None:
        raise BadRequest(f"sort must be one of {', '.join(SORT_COLUMNS)}")
    return f"{column} {'DESC' if sort.startswith('-') else 'ASC'}"


def list_tickets(db, team_id, sort="-created"):
    return db.execute(
        "SELECT id, subject FROM tickets WHERE team_id = ?"
        f" ORDER BY {_order_by(sort)}, id LIMIT ?",
        (team_id, PAGE_SIZE),
    ).fetchall()
