-- Numbers that can pass 2^63 are decimal text, and times are Unix seconds.

-- A base's fields are made in order, so the newest one says where the next begins.
CREATE TABLE fields (
    id INTEGER PRIMARY KEY,
    base INTEGER NOT NULL,
    start TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- When the latest claim runs out. Null once the field has a result.
    held_until INTEGER
) STRICT;
CREATE INDEX fields_by_base ON fields (base);
CREATE INDEX open_fields ON fields (base, held_until) WHERE held_until IS NOT NULL;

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
    -- A JSON array of counts, for 1 to b distinct digits.
    bins TEXT NOT NULL,
    -- A JSON array of {"number": decimal text, "num_uniques": count}, ascending.
    numbers TEXT NOT NULL,
    submitted_at INTEGER NOT NULL
) STRICT;
