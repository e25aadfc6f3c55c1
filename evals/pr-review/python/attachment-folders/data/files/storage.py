import os


class NotFound(Exception):
    pass


class Attachments:
    def __init__(self, root):
        self.root = os.path.realpath(root)

    def read(self, team_id, name):
        if "\0" in name:
            raise NotFound(name)
        team_dir = os.path.join(self.root, str(team_id))
        path = os.path.realpath(os.path.join(team_dir, name))
        if not path.startswith(team_dir) or not os.path.isfile(path):
            raise NotFound(name)
        with open(path, "rb") as file:
            return file.read()
