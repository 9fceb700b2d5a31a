-- Only SQLite's index of trigrams changes.
SELECT 1;
