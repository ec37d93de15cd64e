-- A contributor is a salted hash of a client's secret. For a client with none it is a hash of an address and a name,
-- and an origin is one of the address. Those two have a key that is never stored, and is new for each run.

-- JSON: see options.rs.
INSERT INTO settings SELECT 'options', json_object('base', value) FROM settings WHERE name = 'first base';
DELETE FROM settings WHERE name = 'first base';

-- The stretches of each base that no field has been cut from. Both ends are padded with zeros to 39 digits.
CREATE TABLE uncut (
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    start TEXT NOT NULL,
    end TEXT NOT NULL,
    PRIMARY KEY (mode, base, start)
) STRICT;

-- held_until is null unless the field waits for a first result, and 0 if its results have all been voided.
ALTER TABLE fields DROP COLUMN holder;
-- From when it goes out again to someone with no other work. Null when held_until is.
ALTER TABLE fields ADD COLUMN retry_at INTEGER;
-- The base's progress counts it: by result_id, or if that is null by own_answer.
ALTER TABLE fields ADD COLUMN is_searched INTEGER NOT NULL DEFAULT 0;
ALTER TABLE fields ADD COLUMN own_answer_at INTEGER;
UPDATE fields SET retry_at = held_until, is_searched = result_id IS NOT NULL;
DROP INDEX fields_by_base;
CREATE INDEX fields_by_start ON fields (mode, base, start);
CREATE INDEX fields_to_retry ON fields (mode, base, retry_at) WHERE retry_at IS NOT NULL;

-- The name that its result is expected to bear, if known.
ALTER TABLE claims ADD COLUMN username TEXT;
ALTER TABLE claims ADD COLUMN is_open INTEGER NOT NULL DEFAULT 0;
CREATE INDEX open_claims ON claims (claimed_at) WHERE is_open;

-- standing is also 'repeated' or 'wrong'. Only a sender with no secret has an origin, and the run that made it.
ALTER TABLE submissions ADD COLUMN run INTEGER;
DROP INDEX unconfirmed_submissions;
-- Format version 1 knew only names. Each becomes a contributor, with no row in that table.
UPDATE submissions SET contributor = -earliest.id
    FROM (SELECT username, min(id) AS id FROM submissions WHERE contributor IS NULL GROUP BY username) AS earliest
    WHERE contributor IS NULL AND submissions.username = earliest.username;
CREATE INDEX submissions_by_contributor ON submissions (contributor, standing);
CREATE INDEX standing_submissions ON submissions (id) WHERE standing NOT IN ('void', 'wrong');

-- passes_owed, failures and doubted_up_to: see reputation.rs.
ALTER TABLE contributors ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contributors ADD COLUMN doubted_up_to INTEGER NOT NULL DEFAULT 0;
-- Its origin if it has one, or else its id.
ALTER TABLE contributors ADD COLUMN party INTEGER NOT NULL DEFAULT 0;
-- The last that it has used.
ALTER TABLE contributors ADD COLUMN username TEXT;
-- Its last nice-only result had a tally.
ALTER TABLE contributors ADD COLUMN sends_tally INTEGER NOT NULL DEFAULT 1;
-- When it last asked for anything, and when it was last given a field or, with no secret, had a result taken.
ALTER TABLE contributors ADD COLUMN seen_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contributors ADD COLUMN served_at INTEGER NOT NULL DEFAULT 0;
UPDATE contributors SET party = id, failures = passes_owed > 0, passes_owed = max(passes_owed, 5 - results),
    username = (SELECT username FROM submissions WHERE contributor = contributors.id ORDER BY submissions.id DESC LIMIT 1);
ALTER TABLE contributors DROP COLUMN results;
CREATE INDEX contributors_by_time ON contributors (seen_at);

ALTER TABLE checks RENAME TO earlier_checks;
CREATE TABLE checks (
    field_id INTEGER PRIMARY KEY REFERENCES fields,
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    -- See Need in verdict.rs, and Queue in handout.rs.
    need TEXT NOT NULL,
    queue TEXT NOT NULL,
    -- Of the result that is to be checked.
    contributor INTEGER NOT NULL,
    -- It is wanted whatever --confirm says.
    is_drawn INTEGER NOT NULL,
    -- Since when it has had this need.
    since INTEGER NOT NULL,
    -- From when it is free: for anyone, and for someone with no other work.
    held_until INTEGER NOT NULL,
    retry_at INTEGER NOT NULL,
    handouts INTEGER NOT NULL
) STRICT;
-- Version 2 drew checks without limit. Of a contributor in good standing, the latest ten are kept.
INSERT INTO checks
    SELECT field_id, mode, base, need,
        json_object('need', need, 'tallied', json_array(contributor), 'untallied', json_array(), 'wrong', json_array()),
        contributor, 1, 0, 0, 0, 0
    FROM (
        SELECT *, iif(is_dispute, 'dispute', 'second') AS need,
            row_number() OVER (PARTITION BY contributor ORDER BY field_id DESC) AS age
        FROM earlier_checks
    ) AS earlier
    WHERE age <= 10 OR is_dispute OR contributor IN (SELECT id FROM contributors WHERE failures > 0)
        OR EXISTS (SELECT 1 FROM submissions WHERE field_id = earlier.field_id AND username IN bans);
DROP TABLE earlier_checks;
CREATE INDEX checks_by_queue ON checks (mode, queue, held_until);
CREATE INDEX checks_to_retry ON checks (mode, queue, retry_at);
CREATE INDEX checks_by_need ON checks (need, held_until);
CREATE INDEX checks_by_base ON checks (mode, base, need);
CREATE INDEX checks_by_contributor ON checks (contributor, need);

-- The log has said that it is finished.
ALTER TABLE bases ADD COLUMN is_announced INTEGER NOT NULL DEFAULT 0;
UPDATE bases SET is_announced = coalesce(sums ->> 'is_announced', 0);

-- What came under a banned name. It goes in if the ban is lifted.
CREATE TABLE withheld_results (
    claim_id INTEGER PRIMARY KEY REFERENCES claims,
    username TEXT NOT NULL,
    -- JSON: see Entry in results.rs.
    entry TEXT NOT NULL
) STRICT;
CREATE INDEX withheld_by_name ON withheld_results (username);

-- Changes to many results, which are made a few at a time. JSON: see chores.rs.
CREATE TABLE chores (id INTEGER PRIMARY KEY, chore TEXT NOT NULL) STRICT;

-- mode is also 'midout', but in totals and finds. The start and size of such a field count its coordinate's steps.
ALTER TABLE fields ADD COLUMN coordinate TEXT;
ALTER TABLE uncut ADD COLUMN coordinate TEXT;
-- JSON: see MidoutTally and Spot in stored_field/midout.rs.
ALTER TABLE submissions ADD COLUMN midout TEXT;
ALTER TABLE submissions ADD COLUMN spot TEXT;
-- Null until the server has searched that part.
ALTER TABLE submissions ADD COLUMN is_spot_right INTEGER;
-- An earlier release began it, so it gets no mid-out fields.
ALTER TABLE bases ADD COLUMN stays_consecutive INTEGER NOT NULL DEFAULT 0;
UPDATE bases SET stays_consecutive = mode = 'niceonly';
