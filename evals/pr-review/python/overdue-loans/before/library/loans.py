from dataclasses import dataclass
from datetime import date
from typing import Optional


@dataclass
class Loan:
    member: str
    title: str
    due: date
    returned: Optional[date] = None


def overdue(loans, today):
    return [loan for loan in loans if loan.returned is None and loan.due < today]
