-- Format 3: logging.

-- JSON: all that people have said of it, or null if that is nothing.
ALTER TABLE clips ADD log TEXT;
UPDATE clips SET log = json_object('rating', rating, 'keywords', json(keywords), 'note', note)
WHERE rating IS NOT NULL OR keywords != '[]' OR note IS NOT NULL;
ALTER TABLE clips DROP rating;
ALTER TABLE clips DROP keywords;
ALTER TABLE clips DROP note;

-- Copies of `metadata`, for search.
ALTER TABLE clips ADD scene TEXT;
ALTER TABLE clips ADD take TEXT;
UPDATE clips SET scene = metadata ->> '$.details.Scene', take = metadata ->> '$.details.Take'
WHERE metadata ->> '$.details.Scene' IS NOT NULL OR metadata ->> '$.details.Take' IS NOT NULL;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    description TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Undoing a change, or redoing it, swaps these with the clips' logs.
CREATE TABLE other_logs (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    clip_id INTEGER NOT NULL,
    log TEXT,
    PRIMARY KEY (change_id, clip_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE searches (
    -- The name in folded case.
    name_key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    query TEXT NOT NULL
) STRICT;
