package bank;

final class LineFormatter {
    private final char separator;

    LineFormatter(char separator) {
        this.separator = separator;
    }

    String format(Entry entry) {
        StringBuilder line = new StringBuilder();
        line.append(entry.date()).append(separator);
        line.append(entry.reference()).append(separator);
        line.append(entry.amount().toPlainString());
        return line.toString();
    }
}
