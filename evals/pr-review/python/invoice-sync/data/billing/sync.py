import logging

log = logging.getLogger(__name__)


def sync(store, accounting):
    """Send each new invoice to accounting, which ignores one that it already has."""
    sent = 0
    for invoice in store.invoices_after(store.cursor()):
        try:
            accounting.send(invoice)
        except TimeoutError:
            log.warning("invoice %s timed out", invoice["id"])
            continue
        store.set_cursor(invoice["id"])
        sent += 1
    log.info("sent %d invoices", sent)
    return sent
