import unittest
from datetime import date

from library.loans import Loan, overdue


class OverdueTest(unittest.TestCase):
    def test_returned_loan(self):
        loan = Loan("m1", "Emma", date(2024, 3, 1), returned=date(2024, 3, 20))
        self.assertFalse(any(overdue([loan], date(2024, 4, 1))))
