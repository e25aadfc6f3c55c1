from .storage import NotFound


def download(request, attachments):
    try:
        return 200, attachments.read(request.user.team_id, request.query.get("name", ""))
    except NotFound:
        return 404, b""
