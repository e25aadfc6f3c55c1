package split;

import java.util.List;
import java.util.stream.IntStream;

public final class Shares {
    private Shares() {}

    /** One amount in cents for each of the bill's people, in their order. */
    public static List<Long> of(Bill bill) {
        int count = bill.people().size();
        long each = bill.cents() / count;
        long odd = bill.cents() % count;
        return IntStream.range(0, count).mapToObj(i -> i < odd ? each + 1 : each).toList();
    }
}
