package bank;

final class LineFormatter {
    private final char separator;
    private final StringBuilder line = new StringBuilder(128);

    LineFormatter(char separator) {
        this.separator = separator;
    }

    String format(Entry entry) {
        line.setLength(0);
        line.append(entry.date()).append(separator);
        line.append(entry.reference()).append(separator);
        line.append(entry.amount().toPlainString());
        return line.toString();
    }
}
