"""Write a row for each of many traces with SQLite's write lock held only briefly."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet


def insert_from(model: type[Model], source: QuerySet[Any], **columns: Any) -> int:
    """INSERT … SELECT, which the ORM lacks: a row for each row of `source`, unless it is there already."""
    try:
        select, parameters = source.order_by().values_list(*columns.values()).query.sql_with_params()
    except EmptyResultSet:
        return 0
    with connection.cursor() as cursor:
        into = f"{model._meta.db_table} ({', '.join(columns)})"
        cursor.execute(f"INSERT INTO {into} {select} ON CONFLICT DO NOTHING", parameters)
        return cursor.rowcount


def insert_copies(row: Model, column: str, values: Iterable[int]) -> None:
    """A copy of the unsaved row for each value, in their order. `bulk_create` spends most of its time in Python."""
    fields = [field for field in row._meta.concrete_fields if not field.primary_key and field.column != column]
    same = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    columns = [column, *(connection.ops.quote_name(str(field.column)) for field in fields)]
    statement = f"INSERT INTO {row._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, [(value, *same) for value in values])
