-- Format 10: checksums of every file, the verdict on each copy, and copies that have been lost.

-- Each try of an offload or a verification is a round. They are counted, as clocks can go back.
ALTER TABLE state ADD COLUMN check_rounds INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sources ADD COLUMN verify_every_months INTEGER;
-- When a verification of all of it was last queued by itself, or ended.
ALTER TABLE sources ADD COLUMN verified_at_s INTEGER;

-- What the checks of its files, and of its clip's other copies, add up to. NULL if it has had none.
ALTER TABLE locations ADD COLUMN verdict INTEGER;
ALTER TABLE locations ADD COLUMN checked_at_s INTEGER;
ALTER TABLE locations ADD COLUMN xxh64 INTEGER;
ALTER TABLE locations ADD COLUMN is_proven INTEGER;
-- If it is reached through a link, where it really lies.
ALTER TABLE locations ADD COLUMN linked_volume_id INTEGER REFERENCES volumes;
-- 1 while it is a new place of a known clip, and so may be where another has moved to. 2 once
-- that other is known to have moved.
ALTER TABLE locations ADD COLUMN movement INTEGER;
CREATE INDEX linked_locations ON locations (source_id, path) WHERE linked_volume_id NOT NULL;
CREATE INDEX arrived_locations ON locations (id) WHERE movement = 1;

DROP TRIGGER location_changed;
CREATE TRIGGER location_changed AFTER UPDATE OF clip_id, source_id, path, state, verdict, checked_at_s,
    linked_volume_id ON locations BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6), (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;

-- Every file that has been read whole, footage or not.
CREATE TABLE checked_files (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, path BLOB NOT NULL,
    -- The file when it was last found sound, and its xxh64 then, which is NULL if it never was.
    size_bytes INTEGER NOT NULL, modified_ns INTEGER NOT NULL, changed_ns INTEGER NOT NULL,
    xxh64 INTEGER,
    -- Whether that has matched a manifest, or the source of an offload.
    is_proven INTEGER NOT NULL,
    verdict INTEGER NOT NULL, checked_at_s INTEGER NOT NULL,
    -- The rounds that first recorded it, last read it, and last met it.
    first_round INTEGER NOT NULL, read_round INTEGER NOT NULL, met_round INTEGER NOT NULL,
    PRIMARY KEY (source_id, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX checked_files_by_checksum ON checked_files (xxh64);

-- Copies that have vanished while their clips lie elsewhere too.
CREATE TABLE lost_copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, path BLOB NOT NULL,
    lost_at_s INTEGER NOT NULL
) STRICT;
CREATE INDEX lost_copies_by_clip ON lost_copies (clip_id);
CREATE INDEX lost_copies_by_path ON lost_copies (source_id, path);
CREATE TRIGGER copy_lost AFTER INSERT ON lost_copies BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER loss_settled AFTER DELETE ON lost_copies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;

-- What each offload and each verification came to, as JSON that means nothing to the catalog.
CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT NOT NULL,
    -- The batch of its job, which may be long gone.
    batch_id INTEGER NOT NULL
) STRICT;
CREATE INDEX reports_by_batch ON reports (batch_id);

-- The search index has each copy's verdict.
DELETE FROM index_blocks;
INSERT OR IGNORE INTO stale_blocks SELECT DISTINCT id >> 6 FROM clips;
