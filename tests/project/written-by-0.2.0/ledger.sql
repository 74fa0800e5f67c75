BEGIN TRANSACTION;
CREATE TABLE answers (key TEXT UNIQUE, used INTEGER, expires REAL, value BLOB);
INSERT INTO "answers" VALUES('e6c2beacefedfc195f504df69d99be93',1,1804683600.4,CAST('1804680000.4 {"provider":"a","results":[{"title":"Title 0","url":"https://a.example/0","snippet":"Snippet 0."}],"truncated":true,"may_be_stale":true,"remarks":[]}' AS BLOB));
INSERT INTO "answers" VALUES('2bbd8c745b796f0981852fd1f3f1ec2e',2,1804683600.8,CAST('1804680000.8 {"provider":"a","results":[{"title":"Title 0","url":"https://a.example/0","snippet":"Snippet 0."}],"truncated":true,"may_be_stale":true,"remarks":[]}' AS BLOB));
INSERT INTO "answers" VALUES('a6b289f2018c5e0aa805bf2f5b4a3710',3,1804683601.0,CAST('1804680001.0 {"provider":"a","results":[{"title":"Title 0","url":"https://a.example/0","snippet":"Snippet 0."}],"truncated":true,"may_be_stale":true,"remarks":[]}' AS BLOB));
INSERT INTO "answers" VALUES('page/0bb88929aed9bfd32bcfa56ed5973e07',4,1804683601.2,CAST('1804680001.2 916fb9ea98d40442 0 {"provider":"b","url":"https://example.com/page","title":"Title","markdown":"The page, from b.","digest":"916fb9ea98d40442","anchors":{},"thin":false,"caching":{"private":false,"no_store":false,"no_stale":false,"conditions":[]},"notes":[]}' AS BLOB));
CREATE TABLE records (revision INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB);
INSERT INTO "records" VALUES(1,'account/down/e3b0c44298fc1c149afb',CAST('{"meters":{"search":{"total":[1,1.0],"days":{"740050":[1,1.0]},"sent":{}}},"health":{},"snapshot":{"usage":null,"fetched_at":0.0,"asked_at":0.0,"error":null,"spent_then":0.0},"last_sent":1804680000.0,"attempts":1,"accepted":false}' AS BLOB));
INSERT INTO "records" VALUES(2,'engine/down/search/usual',CAST('{"health":{"reason":"server_error","since":1804680000.2,"until":1804687200.2,"named":true,"probed":0.0,"streak":1,"failures":0,"failing_since":1804680000.2,"last_error":"down","last_error_at":1804680000.2},"latencies_ms":[],"outlasted_ms":0,"cut_short":0,"routes":{},"failed_sites":[]}' AS BLOB));
INSERT INTO "records" VALUES(7,'account/a/392dcfcdf9a9e395ee72',CAST('{"meters":{"search":{"total":[1,1.0],"days":{"740050":[1,1.0]},"sent":{}}},"health":{"all":{"reason":"auth_failure","since":1804680000.6,"until":1804683600.6,"named":false,"probed":0.0,"streak":0,"failures":0,"failing_since":1804680000.6,"last_error":"no","last_error_at":1804680000.6}},"snapshot":{"usage":null,"fetched_at":0.0,"asked_at":0.0,"error":null,"spent_then":0.0},"last_sent":1804680000.4,"attempts":1,"accepted":false}' AS BLOB));
INSERT INTO "records" VALUES(10,'account/a/8988af0576baf24ef5f2',CAST('{"meters":{"search":{"total":[3,3.0],"days":{"740050":[3,3.0]},"sent":{}}},"health":{},"snapshot":{"usage":null,"fetched_at":0.0,"asked_at":0.0,"error":null,"spent_then":0.0},"last_sent":1804680000.8,"attempts":3,"accepted":true}' AS BLOB));
INSERT INTO "records" VALUES(11,'engine/a/search/usual',CAST('{"health":{"reason":null,"since":1804680000.8,"until":0.0,"named":false,"probed":0.0,"streak":0,"failures":0,"failing_since":0.0,"last_error":null,"last_error_at":0.0},"latencies_ms":[200,200,200],"outlasted_ms":0,"cut_short":0,"routes":{},"failed_sites":[]}' AS BLOB));
INSERT INTO "records" VALUES(13,'engine/b/fetch/usual',CAST('{"health":{"reason":null,"since":1804680001.0,"until":0.0,"named":false,"probed":0.0,"streak":0,"failures":0,"failing_since":0.0,"last_error":null,"last_error_at":0.0},"latencies_ms":[200],"outlasted_ms":0,"cut_short":0,"routes":{},"failed_sites":[]}' AS BLOB));
INSERT INTO "records" VALUES(14,'account/b/e3b0c44298fc1c149afb',CAST('{"meters":{"fetch":{"total":[1,1.0],"days":{"740050":[1,1.0]},"sent":{}}},"health":{},"snapshot":{"usage":null,"fetched_at":0.0,"asked_at":0.0,"error":null,"spent_then":0.0},"last_sent":1804680001.0,"attempts":1,"accepted":true}' AS BLOB));
INSERT INTO "records" VALUES(17,'caller/ci',CAST('{"meter":{"total":[3,3.0],"days":{"740050":[3,3.0]},"sent":{}}}' AS BLOB));
CREATE TABLE totals(entries,bytes);
INSERT INTO "totals" VALUES(4,757);
CREATE INDEX answers_by_use ON answers (used);
CREATE INDEX answers_by_expiry ON answers (expires);
CREATE TRIGGER answer_added AFTER INSERT ON answers
    BEGIN UPDATE totals SET entries = entries + 1, bytes = bytes + length(NEW.value); END;
CREATE TRIGGER answer_dropped AFTER DELETE ON answers
    BEGIN UPDATE totals SET entries = entries - 1, bytes = bytes - length(OLD.value); END;
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
