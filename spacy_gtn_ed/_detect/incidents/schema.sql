-- The store of `gtn-ed incidents`. A change here, or to what its JSON holds, raises the version.
PRAGMA application_id = 1196707397;  -- "GTNE"
PRAGMA user_version = 1;

-- For users to query: docs/incidents.md describes these four.
CREATE TABLE incidents (
    incident TEXT PRIMARY KEY,
    label TEXT NOT NULL,
    status TEXT,
    score REAL,
    date TEXT,
    reported TEXT,
    place TEXT,
    region TEXT,
    country TEXT,
    latitude REAL,
    longitude REAL,
    precision TEXT,
    geonames_id INTEGER,
    agent TEXT,
    suspect TEXT,
    patient TEXT,
    killed INTEGER,
    injured INTEGER,
    quote TEXT,
    sources INTEGER NOT NULL,
    is_aggregate INTEGER NOT NULL
);

CREATE TABLE articles (
    article INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    published TEXT,
    kept TEXT NOT NULL,  -- JSON.
    model TEXT NOT NULL,
    name TEXT,  -- What a later version would share with it: its own id, or else its URL.
    version TEXT NOT NULL UNIQUE,  -- A digest of its name, text and date.
    phrases TEXT NOT NULL  -- JSON: digests of a few, to tell a reprint.
);
CREATE INDEX articles_by_name ON articles (name) WHERE name IS NOT NULL;

-- What one article says of one incident.
CREATE TABLE reports (
    report INTEGER PRIMARY KEY,  -- They sort by day, and not by their order of arrival.
    article INTEGER NOT NULL REFERENCES articles,
    incident TEXT REFERENCES incidents,
    cells TEXT NOT NULL,  -- JSON, with the evidence.
    clues TEXT NOT NULL,  -- JSON: what joining compares.
    keys TEXT NOT NULL  -- JSON: digests of its place, names and rarest words.
);
CREATE INDEX reports_by_article ON reports (article);
CREATE INDEX reports_by_incident ON reports (incident, article) WHERE incident IS NOT NULL;

CREATE TABLE merged (old TEXT PRIMARY KEY, incident TEXT NOT NULL REFERENCES incidents);
CREATE INDEX merged_by_incident ON merged (incident);

-- For the program alone.
CREATE TABLE models (digest TEXT PRIMARY KEY, name TEXT);
CREATE TABLE fields (name TEXT PRIMARY KEY);  -- Those that were kept.
CREATE TABLE replaced (version TEXT PRIMARY KEY) WITHOUT ROWID;  -- So that none comes back.
CREATE TABLE keys (key INTEGER, report INTEGER, PRIMARY KEY (key, report)) WITHOUT ROWID;
CREATE TABLE links (
    later INTEGER, earlier INTEGER, support REAL, rank REAL, PRIMARY KEY (later, earlier)
) WITHOUT ROWID;
CREATE INDEX links_by_earlier ON links (earlier);
-- Reports whose links, or whose incident, must be worked out again.
CREATE TABLE unlinked (report INTEGER PRIMARY KEY);
CREATE TABLE ungrouped (report INTEGER PRIMARY KEY);

-- Under each of its keys, a report sees the eight before it, and is seen by the eight after it.
CREATE VIEW sees AS
SELECT own.report, keys.report AS other FROM reports AS own, json_each(own.keys) AS k, keys
WHERE keys.key = k.value AND keys.report IN (
    SELECT report FROM keys WHERE key = k.value AND report < own.report ORDER BY report DESC LIMIT 8
);
CREATE VIEW seen_by AS
SELECT own.report, keys.report AS other FROM reports AS own, json_each(own.keys) AS k, keys
WHERE keys.key = k.value AND keys.report IN (
    SELECT report FROM keys WHERE key = k.value AND report > own.report ORDER BY report LIMIT 8
);

CREATE TRIGGER report_added AFTER INSERT ON reports BEGIN
    INSERT OR IGNORE INTO unlinked VALUES (new.report);
    INSERT OR IGNORE INTO ungrouped VALUES (new.report);
END;

CREATE TRIGGER report_going BEFORE DELETE ON reports BEGIN
    INSERT OR IGNORE INTO unlinked SELECT other FROM seen_by WHERE report = old.report;
END;

CREATE TRIGGER report_removed AFTER DELETE ON reports BEGIN
    DELETE FROM keys WHERE report = old.report AND key IN (SELECT value FROM json_each(old.keys));
    DELETE FROM links WHERE later = old.report OR earlier = old.report;
    DELETE FROM unlinked WHERE report = old.report;
    DELETE FROM ungrouped WHERE report = old.report;
    DELETE FROM incidents WHERE incident = old.incident
        AND NOT EXISTS (SELECT 1 FROM reports WHERE incident = old.incident);
END;

CREATE TRIGGER article_removed AFTER DELETE ON articles BEGIN
    INSERT OR IGNORE INTO replaced VALUES (old.version);
    DELETE FROM reports WHERE article = old.article;
END;

CREATE TRIGGER link_added AFTER INSERT ON links BEGIN
    INSERT OR IGNORE INTO ungrouped VALUES (new.later);
END;

CREATE TRIGGER link_removed AFTER DELETE ON links BEGIN
    INSERT OR IGNORE INTO ungrouped VALUES (old.later), (old.earlier);
END;

CREATE TRIGGER incident_removed AFTER DELETE ON incidents BEGIN
    DELETE FROM merged WHERE incident = old.incident;
    UPDATE reports SET incident = NULL WHERE incident = old.incident;
END;
