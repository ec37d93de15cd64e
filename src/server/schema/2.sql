-- 'detailed' or 'niceonly'. Each mode goes through a base by itself. A nice-only submission's bins are [].
ALTER TABLE fields ADD COLUMN mode TEXT NOT NULL DEFAULT 'detailed';
DROP INDEX fields_by_base;
DROP INDEX open_fields;
CREATE INDEX fields_by_base ON fields (mode, base);
CREATE INDEX open_fields ON fields (mode, base, held_until) WHERE held_until IS NOT NULL;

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

INSERT INTO totals
SELECT mode, username, count(*), format('%039d', sum(size)) FROM submissions
JOIN claims ON claims.id = claim_id JOIN fields ON fields.id = field_id
GROUP BY mode, username;
