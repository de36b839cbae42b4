"""The two papers, on top of the general tool. The catalogue registers what is listed here."""

GAIN_SOURCES = ("papers.published:PUBLISHED",)
EXTRAS = ("papers.published:PUBLISHED_GAINS", "papers.large_batch:LARGE_BATCH")
FIGURES = ("papers.large_batch:LARGE_BATCHES", "papers.first:FIGURES", "papers.second:FIGURES")
TABLES = ("papers.table:CLAIMS",)
