from .loans import overdue

DAILY_FINE_CENTS = 20


def run(loans, today, outbox, ledger):
    late = overdue(loans, today)
    for loan in late:
        outbox.add(loan.member, f"Please return {loan.title}.")
    for loan in late:
        ledger.charge(loan.member, DAILY_FINE_CENTS, today)
