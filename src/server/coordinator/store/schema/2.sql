-- A contributor or an origin is a salted hash: of a client's secret, or of an address and a name; or of an address.

CREATE TABLE settings (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT;
INSERT INTO settings VALUES ('salt', hex(randomblob(16)));
INSERT INTO settings SELECT 'first base', base FROM fields ORDER BY id DESC LIMIT 1;

-- Null if anyone may answer it.
ALTER TABLE claims ADD COLUMN contributor INTEGER;

-- The contributor of the latest claim, and how many there have been since the field last had a result.
ALTER TABLE fields ADD COLUMN holder INTEGER;
ALTER TABLE fields ADD COLUMN handouts INTEGER NOT NULL DEFAULT 1;
-- The submission that the base's progress counts.
ALTER TABLE fields ADD COLUMN result_id INTEGER;
ALTER TABLE fields ADD COLUMN is_confirmed INTEGER NOT NULL DEFAULT 0;
-- The server's own, as JSON, if it has searched the field.
ALTER TABLE fields ADD COLUMN own_answer TEXT;

ALTER TABLE submissions ADD COLUMN field_id INTEGER;
-- Null in those of format version 1.
ALTER TABLE submissions ADD COLUMN contributor INTEGER;
ALTER TABLE submissions ADD COLUMN origin INTEGER;
-- A nice-only search's tally, as JSON, if its client sent one.
ALTER TABLE submissions ADD COLUMN witnesses TEXT;
-- 'searched', 'confirmed' or 'void'.
ALTER TABLE submissions ADD COLUMN standing TEXT NOT NULL DEFAULT 'searched';
UPDATE submissions SET field_id = (SELECT field_id FROM claims WHERE id = claim_id);
CREATE INDEX submissions_by_field ON submissions (field_id);
CREATE INDEX unconfirmed_submissions ON submissions (contributor) WHERE standing = 'searched';
UPDATE fields SET result_id = (SELECT min(id) FROM submissions WHERE field_id = fields.id);

CREATE TABLE contributors (
    id INTEGER PRIMARY KEY,
    results INTEGER NOT NULL,
    -- Since being shown wrong. Until it is 0, every result is searched again.
    passes_owed INTEGER NOT NULL
) STRICT;

-- The fields that are to be searched again.
CREATE TABLE checks (
    field_id INTEGER PRIMARY KEY REFERENCES fields,
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    -- Of the result that is to be checked.
    contributor INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    -- 0 while no one holds it.
    held_until INTEGER NOT NULL DEFAULT 0,
    is_dispute INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX checks_by_contributor ON checks (mode, held_until, contributor);
CREATE INDEX checks_by_origin ON checks (mode, held_until, origin);
CREATE INDEX checks_by_base ON checks (mode, base);
CREATE INDEX disputes ON checks (field_id) WHERE is_dispute;

-- Running sums, so that no request costs more as the results grow.
CREATE TABLE bases (
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    -- Every field has a result.
    is_searched INTEGER NOT NULL,
    -- JSON: see progress.rs.
    sums TEXT NOT NULL,
    PRIMARY KEY (mode, base)
) STRICT;

-- As totals, for one base.
CREATE TABLE base_totals (
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    username TEXT NOT NULL,
    fields INTEGER NOT NULL,
    numbers TEXT NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (mode, base, username)
) STRICT;
CREATE INDEX base_totals_by_time ON base_totals (mode, base, last_at);

-- Each has been worked out again by the server, so it stands whatever becomes of its submission.
CREATE TABLE finds (
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    number TEXT NOT NULL,
    num_uniques INTEGER NOT NULL,
    username TEXT NOT NULL,
    found_at INTEGER NOT NULL,
    PRIMARY KEY (mode, base, number)
) STRICT;
CREATE INDEX best_finds ON finds (mode, base, num_uniques DESC);
INSERT OR IGNORE INTO finds
    SELECT mode, base, find.value ->> 'number', find.value ->> 'num_uniques', username, submitted_at
    FROM submissions JOIN fields ON fields.id = field_id, json_each(submissions.numbers) AS find ORDER BY submissions.id;

CREATE TABLE bans (username TEXT PRIMARY KEY) STRICT;
