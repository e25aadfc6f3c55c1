package split;

import java.util.Collections;
import java.util.List;

public final class Shares {
    private Shares() {}

    /** One amount in cents for each of the bill's people, in their order. */
    public static List<Long> of(Bill bill) {
        int count = bill.people().size();
        return Collections.nCopies(count, bill.cents() / count);
    }
}
