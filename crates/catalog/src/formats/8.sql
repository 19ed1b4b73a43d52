-- Format 8: string-outs.
--
-- A row of either table is one version of a string-out's name or of an entry. A change ends the
-- versions that it touches and makes new ones, so it stores no more than it changes, and undoing or
-- redoing it only swaps which are current. A string-out or an entry is known by its first version.

CREATE TABLE string_outs (
    version INTEGER PRIMARY KEY AUTOINCREMENT, first_version INTEGER,
    id INTEGER AS (coalesce(first_version, version)),
    -- The changes that made it and that last ended it. Either may have left the history.
    made_by INTEGER NOT NULL, ended_by INTEGER, is_current INTEGER NOT NULL DEFAULT 1,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE string_out_entries (
    version INTEGER PRIMARY KEY AUTOINCREMENT, first_version INTEGER,
    id INTEGER AS (coalesce(first_version, version)),
    made_by INTEGER NOT NULL, ended_by INTEGER, is_current INTEGER NOT NULL DEFAULT 1,
    string_out_id INTEGER NOT NULL,
    -- Only its order counts. There is room between neighbours, so that a move changes no other entry.
    position INTEGER NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    -- The copy that was meant, if one was. It may have gone since.
    source_id INTEGER, location_id INTEGER,
    -- Which of the clip's frames, as JSON.
    span TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX entries_in_order ON string_out_entries (string_out_id, is_current, position);
CREATE INDEX entries_by_clip ON string_out_entries (clip_id);
CREATE INDEX entries_by_maker ON string_out_entries (made_by);
CREATE INDEX entries_by_ender ON string_out_entries (ended_by);

CREATE TRIGGER change_stepped AFTER UPDATE OF is_undone ON changes BEGIN
    UPDATE string_outs SET is_current = NOT is_current WHERE made_by = new.id OR ended_by = new.id;
    UPDATE string_out_entries SET is_current = NOT is_current
    WHERE made_by = new.id OR ended_by = new.id;
END;

-- What lay on its other side can no longer be reached.
CREATE TRIGGER change_forgotten AFTER DELETE ON changes BEGIN
    DELETE FROM string_outs
    WHERE (made_by = old.id AND old.is_undone) OR (ended_by = old.id AND NOT old.is_undone);
    DELETE FROM string_out_entries
    WHERE (made_by = old.id AND old.is_undone) OR (ended_by = old.id AND NOT old.is_undone);
END;
