package parcels;

public enum Status {
    LABELLED("Label printed"),
    IN_TRANSIT("On its way"),
    AT_CUSTOMS("Held at customs"),
    DELIVERED("Delivered"),
    RETURNED("Returned to sender");

    public final String label;

    Status(String label) {
        this.label = label;
    }
}
