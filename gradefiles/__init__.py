"""Reading and writing the tables that people keep: CSV, TSV and XLSX."""
