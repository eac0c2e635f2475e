"""Plain records, the parameter table, errors, notices, and the repair of a signal."""
