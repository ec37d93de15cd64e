-- Running sums of the submissions, for the leaderboard.
CREATE TABLE totals (
    username TEXT PRIMARY KEY,
    fields INTEGER NOT NULL,
    -- Padded with zeros to 39 digits, so that it sorts as a number.
    numbers TEXT NOT NULL
) STRICT;
CREATE INDEX totals_by_numbers ON totals (numbers DESC, username);

INSERT INTO totals
SELECT username, count(*), format('%039d', sum(size)) FROM submissions
JOIN claims ON claims.id = claim_id JOIN fields ON fields.id = field_id
GROUP BY username;
