from typing import Any

from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        """Outside a transaction, a pooler may send each fetch to a connection that lacks the server's cursor."""
        self.ensure_connection()
        if self.in_atomic_block or self.connection.info.transaction_status == TransactionStatus.INTRANS:
            return super().chunked_cursor()
        return self.cursor()
