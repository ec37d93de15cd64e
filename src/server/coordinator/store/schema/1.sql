-- Numbers that can pass 2^63 are decimal text, and times are Unix seconds.

-- Each mode makes a base's fields in order, so the newest one says where the next begins.
CREATE TABLE fields (
    id INTEGER PRIMARY KEY,
    -- 'detailed' or 'niceonly'.
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    start TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- When the latest claim runs out. Null once the field has a result.
    held_until INTEGER
) STRICT;
CREATE INDEX fields_by_base ON fields (mode, base);
CREATE INDEX open_fields ON fields (mode, base, held_until) WHERE held_until IS NOT NULL;

CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    field_id INTEGER NOT NULL REFERENCES fields,
    claimed_at INTEGER NOT NULL
) STRICT;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    claim_id INTEGER NOT NULL UNIQUE REFERENCES claims,
    username TEXT NOT NULL,
    client_version TEXT NOT NULL,
    -- A JSON array of counts, for 1 to b distinct digits. A nice-only submission has [].
    bins TEXT NOT NULL,
    -- A JSON array of {"number": decimal text, "num_uniques": count}, ascending.
    numbers TEXT NOT NULL,
    submitted_at INTEGER NOT NULL
) STRICT;

-- Running sums of the submissions, for the leaderboard.
CREATE TABLE totals (
    mode TEXT NOT NULL,
    username TEXT NOT NULL,
    fields INTEGER NOT NULL,
    -- Padded with zeros to 39 digits, so that it sorts as a number.
    numbers TEXT NOT NULL,
    PRIMARY KEY (mode, username)
) STRICT;
CREATE INDEX totals_by_numbers ON totals (mode, numbers DESC, username);
