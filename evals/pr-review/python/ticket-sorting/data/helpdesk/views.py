from .tickets import BadRequest, list_tickets


def index(request, db):
    try:
        rows = list_tickets(db, request.user.team_id, request.query.get("sort", "-created"))
    except BadRequest as error:
        return 400, {"error": str(error)}
    return 200, [{"id": row[0], "subject": row[1]} for row in rows]
