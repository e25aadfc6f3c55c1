package bank;

import java.util.List;

public final class Statement {
    private final LineFormatter formatter = new LineFormatter(';');

    public List<String> lines(List<Entry> entries) {
        return entries.parallelStream().map(formatter::format).toList();
    }
}
