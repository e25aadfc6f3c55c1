import os


class NotFound(Exception):
    pass


class Attachments:
    def __init__(self, root):
        self.root = os.path.realpath(root)

    def read(self, team_id, name):
        if "/" in name or "\0" in name:
            raise NotFound(name)
        path = os.path.join(self.root, str(team_id), name)
        if not os.path.isfile(path):
            raise NotFound(name)
        with open(path, "rb") as file:
            return file.read()
