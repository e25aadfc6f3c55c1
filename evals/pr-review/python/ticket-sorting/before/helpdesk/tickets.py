PAGE_SIZE = 50


class BadRequest(Exception):
    pass


def list_tickets(db, team_id):
    return db.execute(
        "SELECT id, subject FROM tickets WHERE team_id = ?"
        " ORDER BY created_at DESC, id LIMIT ?",
        (team_id, PAGE_SIZE),
    ).fetchall()
