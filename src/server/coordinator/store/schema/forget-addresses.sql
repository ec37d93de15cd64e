-- Format version 2 kept salted hashes of addresses beside their salt, so trying every address would reveal them.
-- This removes them, and leaves a database of that version.

-- No claim was made under these ids, so each may be a hash of an address and a name.
CREATE TEMP TABLE new_ids (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);
INSERT INTO new_ids SELECT id, random() FROM contributors
    WHERE id NOT IN (SELECT contributor FROM claims WHERE contributor IS NOT NULL);
UPDATE submissions SET origin = NULL, contributor = coalesce((SELECT new FROM new_ids WHERE old = contributor), contributor);
UPDATE checks SET origin = 0, contributor = coalesce((SELECT new FROM new_ids WHERE old = contributor), contributor);
UPDATE contributors SET id = (SELECT new FROM new_ids WHERE old = id) WHERE id IN (SELECT old FROM new_ids);
UPDATE fields SET holder = NULL WHERE holder IN (SELECT old FROM new_ids);
DROP TABLE new_ids;
