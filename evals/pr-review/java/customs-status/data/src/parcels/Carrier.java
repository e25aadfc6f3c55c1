package parcels;

import java.util.Optional;

public final class Carrier {
    private Carrier() {}

    public static Optional<Status> statusOf(String eventCode) {
        return switch (eventCode) {
            case "PU", "DP", "CR" -> Optional.of(Status.IN_TRANSIT);
            case "CH" -> Optional.of(Status.AT_CUSTOMS);
            case "DL" -> Optional.of(Status.DELIVERED);
            case "RS" -> Optional.of(Status.RETURNED);
            default -> Optional.empty();
        };
    }
}
