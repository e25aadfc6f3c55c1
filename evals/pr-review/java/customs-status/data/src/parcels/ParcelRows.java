package parcels;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

public final class ParcelRows {
    private ParcelRows() {}

    public static Status statusIn(ResultSet row) throws SQLException {
        return Status.values()[row.getInt("status")];
    }

    public static void setStatus(Connection db, long id, Status status) throws SQLException {
        try (var update = db.prepareStatement("UPDATE parcels SET status = ? WHERE id = ?")) {
            update.setInt(1, status.ordinal());
            update.setLong(2, id);
            update.executeUpdate();
        }
    }
}
