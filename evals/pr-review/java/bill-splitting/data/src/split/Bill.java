package split;

import java.util.List;

public record Bill(long cents, List<String> people) {
    public Bill {
        people = List.copyOf(people);
        if (cents < 0) throw new IllegalArgumentException("a bill cannot be negative");
        if (people.isEmpty()) throw new IllegalArgumentException("a bill needs someone to pay it");
    }
}
