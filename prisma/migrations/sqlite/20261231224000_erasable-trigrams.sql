-- The index used to record a deletion under each of the row's trigrams, and a merge could keep those
-- records. With contentless_delete it records only the row's number.
DROP TRIGGER "Passage_deleted";
DROP TABLE "PassageTrigrams";

CREATE VIRTUAL TABLE "PassageTrigrams" USING fts5(
    "indexed", content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1'
);
INSERT INTO "PassageTrigrams" (rowid, "indexed") SELECT "number", "folded" FROM "Passage";

CREATE TRIGGER "Passage_deleted" AFTER DELETE ON "Passage" BEGIN
    DELETE FROM "PassageTrigrams" WHERE rowid = old."number";
END;
