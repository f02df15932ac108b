CREATE TABLE files (path TEXT PRIMARY KEY, language TEXT, lines INTEGER, is_test INTEGER);
CREATE TABLE symbols (id INTEGER PRIMARY KEY, name TEXT, qualified_name TEXT, kind TEXT, path TEXT, line INTEGER, end_line INTEGER, is_test INTEGER);
CREATE TABLE edges (source INTEGER, target INTEGER, kind TEXT, confidence TEXT, path TEXT, line INTEGER);
CREATE TABLE routes (route TEXT, handler INTEGER, path TEXT);
CREATE TABLE notes (id TEXT, title TEXT, kind TEXT, status TEXT, path TEXT, line INTEGER, date TEXT, summary TEXT, recurrences INTEGER, tags TEXT, fields TEXT, body TEXT);
CREATE TABLE anchors (note TEXT, note_path TEXT, kind TEXT, anchor TEXT, state TEXT, path TEXT, symbol INTEGER);
CREATE TABLE invariants (note TEXT, note_path TEXT, rule TEXT, severity TEXT, is_checked INTEGER);
CREATE TABLE relations (note TEXT, note_path TEXT, type TEXT, target TEXT, target_path TEXT);
