package bank;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.UUID;

public record Entry(LocalDate date, UUID reference, BigDecimal amount) {}
