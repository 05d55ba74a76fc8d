"""What a plain table means: its header, which way round it is, and what each column is.

Text files, spreadsheets, Parquet files and data frames all follow these rules. Where the evidence
does not settle a table, they raise `Unclear`, with the setting for each reading.
"""
