from dataclasses import dataclass
from datetime import date, timedelta
from typing import Optional

GRACE = timedelta(days=3)


@dataclass
class Loan:
    member: str
    title: str
    due: date
    returned: Optional[date] = None


def overdue(loans, today):
    for loan in loans:
        if loan.returned is None and loan.due + GRACE < today:
            yield loan
