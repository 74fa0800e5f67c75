BEGIN TRANSACTION;
CREATE TABLE answers (key TEXT UNIQUE, used INTEGER, expires REAL, value BLOB);
INSERT INTO "answers" VALUES('9b134866eafb1aea118e2b4f6ee2912f',1,1804683600.2,CAST('1804680000.200 {"provider":"a","results":[{"title":"Kept","url":"https://a.example/"}],"notes":[],"truncated":false}' AS BLOB));
CREATE TABLE records (revision INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB);
INSERT INTO "records" VALUES(2,'engine/a/search/usual',CAST('{"health":{"reason":null,"since":1804680000.0,"until":0.0,"named":false,"probed":0.0,"streak":0,"last_error":null,"last_error_at":0.0},"latencies_ms":[200],"outlasted_ms":0}' AS BLOB));
INSERT INTO "records" VALUES(4,'account/a/4117144f3e5063a8a887',CAST('{"meters":{"search":{"total":[2,2.0],"days":{"740050":[2,2.0]},"sent":{"60.1":[[1804680000.2,2]]}}},"health":{"all":{"reason":"quota_exhausted","since":1804680000.4,"until":1804701600.4,"named":false,"probed":0.0,"streak":0,"last_error":"http_402","last_error_at":1804680000.4}},"snapshot":{"usage":null,"fetched_at":0.0,"asked_at":0.0,"error":null},"last_sent":1804680000.2,"attempts":2}' AS BLOB));
CREATE TABLE totals(entries,bytes);
INSERT INTO "totals" VALUES(1,116);
CREATE INDEX answers_by_use ON answers (used);
CREATE INDEX answers_by_expiry ON answers (expires);
CREATE TRIGGER answer_added AFTER INSERT ON answers
    BEGIN UPDATE totals SET entries = entries + 1, bytes = bytes + length(NEW.value); END;
CREATE TRIGGER answer_dropped AFTER DELETE ON answers
    BEGIN UPDATE totals SET entries = entries - 1, bytes = bytes - length(OLD.value); END;
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
