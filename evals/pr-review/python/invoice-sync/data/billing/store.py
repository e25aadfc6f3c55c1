class Store:
    def __init__(self, db):
        self.db = db

    def cursor(self):
        return self.db.execute("SELECT last_id FROM sync_state").fetchone()[0]

    def set_cursor(self, invoice_id):
        with self.db:
            self.db.execute("UPDATE sync_state SET last_id = ?", (invoice_id,))

    def invoices_after(self, invoice_id):
        rows = self.db.execute("SELECT id, cents FROM invoices WHERE id > ? ORDER BY id", (invoice_id,))
        return [{"id": row[0], "cents": row[1]} for row in rows]
