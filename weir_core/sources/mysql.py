"""MySQL: one number from one query."""

from weir_core.resources.base import FieldError
from weir_core.sources.databases import SqlQuery, SqlSystem


class MysqlSystem(SqlSystem):
    pass


class MysqlQuery(SqlQuery):
    def check(self) -> None:
        super().check()
        text = self.query.lower()
        if "into" in text and ("outfile" in text or "dumpfile" in text):
            raise FieldError("query", "must not write a file with INTO OUTFILE or INTO DUMPFILE")
        if "/*+" in text and "max_execution_time" in text:
            raise FieldError("query", "must not have a MAX_EXECUTION_TIME hint: the limit follows refreshInterval")
