package ingest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

public final class Inbox {
    private final Path dir;
    private final AtomicLong finished = new AtomicLong();

    public Inbox(Path dir) throws IOException {
        this.dir = Files.createDirectories(dir);
    }

    public void finish(Path file) throws IOException {
        Files.delete(dir.resolve(file.getFileName()));
        finished.incrementAndGet();
    }

    public Map<String, LongSupplier> metrics() {
        return Map.of("inbox_finished", finished::get, "inbox_waiting", this::waiting);
    }

    private long waiting() {
        try {
            return Files.list(dir).filter(Files::isRegularFile).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
